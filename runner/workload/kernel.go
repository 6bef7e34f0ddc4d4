package workload

import (
	"path"
	"strings"
)

// IsSPIRV reports whether a user's kernel, by its name, is a ready SPIR-V module.
func IsSPIRV(kernel string) bool { return strings.EqualFold(path.Ext(kernel), ".spv") }
