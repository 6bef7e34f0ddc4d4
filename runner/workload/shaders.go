package workload

import "github.com/raydiff/raydiff/runner/gpu/glsl"

// Shaders returns every built-in shader that is embedded as SPIR-V.
func Shaders() []glsl.Shader {
	var all []glsl.Shader
	for _, p := range Programs() {
		all = append(all, glsl.VulkanCompute(p))
	}
	return all
}
