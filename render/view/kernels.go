package view

import "math"

// The loops that touch every sample. Each does what its vector twin has left.

// keepFurthest replaces each of dst with got minus ref, where that is further from zero.
func keepFurthest(dst, ref, got []float32) {
	done := keepFurthestVector(dst, ref[:len(dst)], got[:len(dst)])
	keepFurthestPlain(dst[done:], ref[done:], got[done:])
}

func keepFurthestPlain(dst, ref, got []float32) {
	ref, got = ref[:len(dst)], got[:len(dst)]
	for i, r := range ref {
		d := got[i] - r
		if !finite(d) || d == 0 {
			d = Difference(float64(r), float64(got[i]))
		}
		dst[i] = further(dst[i], d)
	}
}

// The indices of Marked's palette: the heat ramp runs up to markedSteps.
const markedSteps, markedNaN, markedInf, markedOutline = 252, 253, 254, 255

// quantise gives each value's place in Marked's palette.
func quantise(dst []uint8, values []float32, scale float32) {
	done := quantiseVector(dst, values[:len(dst)], scale)
	quantisePlain(dst[done:], values[done:], scale)
}

func quantisePlain(dst []uint8, values []float32, scale float32) {
	for i, v := range values[:len(dst)] {
		switch {
		case finite(v):
			dst[i] = uint8(min(paletteIndex(v*scale)&255, markedSteps))
		case math.IsNaN(float64(v)):
			dst[i] = markedNaN
		default:
			dst[i] = markedInf
		}
	}
}

// lookUp colours three planes through s's table, and reports whether all their samples were finite.
func (s shading) lookUp(colours []uint32, red, green, blue []float32) (allFinite bool) {
	n := len(colours)
	done, allFinite := s.lookUpVector(colours, red[:n], green[:n], blue[:n])
	return s.lookUpPlain(colours[done:], red[done:], green[done:], blue[done:]) && allFinite
}

func (s shading) lookUpPlain(colours []uint32, red, green, blue []float32) (allFinite bool) {
	red, green, blue = red[:len(colours)], green[:len(colours)], blue[:len(colours)]
	var largest uint32
	at := func(v float32) uint32 {
		largest = max(largest, math.Float32bits(v)&exponentBits)
		return s.table.at(float32(v*s.scale) + s.offset)
	}
	for i := range colours {
		colours[i] = at(red[i]) | at(green[i])<<8 | at(blue[i])<<16 | opaque
	}
	return largest != exponentBits
}
