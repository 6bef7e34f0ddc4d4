// Package examples holds a suite of kernels that really fail.
package examples

import (
	"embed"
	"io/fs"
)

// Suite is the name of the suite file among Files.
const Suite = "raydiff.toml"

//go:embed files
var files embed.FS

// Files returns the suite, its kernels and their references, as they are laid out on disk.
func Files() fs.FS {
	sub, _ := fs.Sub(files, "files") // fails only for a malformed name
	return sub
}
