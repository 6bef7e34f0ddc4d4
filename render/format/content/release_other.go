//go:build !linux

package content

func release([]byte) {}
