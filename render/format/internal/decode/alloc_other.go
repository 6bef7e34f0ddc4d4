//go:build !linux

package decode

import "math"

// Alloc returns size zero bytes.
func Alloc(size int) []byte { return make([]byte, size) }

func addressSpace() uint64 { return math.MaxUint64 }
