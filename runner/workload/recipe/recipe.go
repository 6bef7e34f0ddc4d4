// Package recipe is what a built-in workload is made of, and the loop that
// runs a kernel in short launches.
package recipe

import (
	"io"

	"github.com/raydiff/raydiff/runner/gpu"
	"github.com/raydiff/raydiff/runner/result"
)

// Recipe is a built-in workload. Making one does no work: its functions do.
type Recipe struct {
	Name, Summary string
	// APIs are those that can run it, result.CPU included.
	APIs     []result.API
	Defaults result.Params
	// Program is its compute kernel, for those who compile ahead of time. It is nil if there is none.
	Program func() gpu.Program
	// Outputs gives the files' names and rules for a target and its compiler's options.
	Outputs func(t result.Target, options []string) []result.Output
	// Revision must change whenever Reference could give another result for the same Params.
	Revision string
	// Reference computes the outputs in float64, with no driver.
	Reference func(result.Params) []File
	// Run computes them on a device. A *gpu.Unavailable error skips the cell.
	Run func(gpu.Device, *Task) ([]File, error)
}

// File is an output that has yet to be written.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// ComputeAPIs returns the APIs that run the kernel language.
func ComputeAPIs() []result.API {
	return []result.API{result.CUDA, result.HIP, result.OpenCL, result.Vulkan, result.GL}
}

// Task is one execution on a device.
type Task struct {
	Params  result.Params // with the defaults filled in
	Options []string      // for the compiler
	// Fill is the word that output buffers hold before the first launch.
	Fill uint32
	// Compiled must be called once, between compiling and running: errors
	// before it are failures to build, and those after it are faults.
	Compiled func(code func() (gpu.Code, error))
	// Timing is for Run to set.
	Timing result.Timing
	// Unwritten counts the words of Launch's result that still hold Fill.
	Unwritten int
}
