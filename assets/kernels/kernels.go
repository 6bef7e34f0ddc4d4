// Package kernels holds the built-in kernels and the preludes that make the
// kernel language, described in docs/kernels.md, compile for each API.
package kernels

import "embed"

//go:embed *.kernel *.cl *.cu
var files embed.FS

// Text returns a file of this folder. A name that is not there is a mistake in raydiff.
func Text(name string) string {
	data, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(data)
}
