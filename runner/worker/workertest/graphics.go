package workertest

import (
	"path/filepath"
	"testing"

	"github.com/raydiff/raydiff/render/testenv"
)

// VulkanManifest returns the manifest of "lavapipe", "lavapipe26" or "swiftshader".
func VulkanManifest(tb testing.TB, name string) string {
	tb.Helper()
	switch name {
	case "lavapipe26":
		return installed(tb, testenv.Prefix(tb, name)+"/share/vulkan/icd.d/lvp_icd*.json")
	case "swiftshader":
		return installed(tb, "/usr/lib/chromium/vk_swiftshader_icd.json")
	}
	return installed(tb, "/usr/share/vulkan/icd.d/lvp_icd*.json")
}

// Vulkan returns the environment that selects one of VulkanManifest's drivers.
func Vulkan(tb testing.TB, name string) []string {
	tb.Helper()
	return []string{"VK_DRIVER_FILES=" + VulkanManifest(tb, name)}
}

// Mesa returns the environment that selects a software OpenGL driver: "llvmpipe" or "softpipe".
func Mesa(tb testing.TB, driver string) []string {
	tb.Helper()
	return []string{
		"__EGL_VENDOR_LIBRARY_FILENAMES=" + installed(tb, "/usr/share/glvnd/egl_vendor.d/*mesa.json"),
		"LIBGL_ALWAYS_SOFTWARE=true", "GALLIUM_DRIVER=" + driver,
	}
}

func installed(tb testing.TB, pattern string) string {
	tb.Helper()
	paths, _ := filepath.Glob(pattern) // a bad pattern finds nothing
	if len(paths) == 0 {
		testenv.Missing(tb, pattern)
	}
	return paths[len(paths)-1] // x86_64 sorts after i686
}
