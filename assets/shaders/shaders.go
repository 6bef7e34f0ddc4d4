// Package shaders holds the GLSL that Vulkan and OpenGL need beside the
// kernels, and the built-in kernels as SPIR-V, which package glsl generates.
package shaders

import "embed"

//go:embed *.glsl spirv
var files embed.FS

// Text returns a file of this folder. A name that is not there is a mistake in raydiff.
func Text(name string) string {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// SPIRV returns a file of the folder spirv, if it has one of that name.
func SPIRV(name string) (code []byte, ok bool) {
	code, err := files.ReadFile("spirv/" + name)
	return code, err == nil
}
