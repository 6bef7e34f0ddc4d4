// Package starter holds the commented suite that raydiff init writes.
package starter

import "embed"

// Files are the suite and its kernel.
//
//go:embed raydiff.toml rings.kernel
var Files embed.FS
