//go:build !amd64 || purego

package picture

func (c *Channel) rowVector([]float32, int, int) int { return 0 }
