//go:build !amd64 || purego

package view

func keepFurthestVector(_, _, _ []float32) int { return 0 }

func quantiseVector([]uint8, []float32, float32) int { return 0 }

func (shading) lookUpVector(_ []uint32, _, _, _ []float32) (int, bool) { return 0, true }
