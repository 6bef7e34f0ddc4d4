package picture

import "math"

// HalfToFloat widens an IEEE 754 binary16 value, keeping a NaN's payload.
func HalfToFloat(h uint16) float32 {
	sign, rest := uint32(h&0x8000)<<16, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}

// FloatToHalf rounds f to the nearest binary16 value, ties to even. What is too large becomes an infinity.
func FloatToHalf(f float32) uint16 {
	bits := math.Float32bits(f)
	sign, rest := uint16(bits>>16)&0x8000, bits&0x7fffffff
	switch {
	case rest > 0x7f800000:
		return sign | 0x7e00 | uint16(rest>>13)&0x3ff
	case rest >= 0x47800000: // 65536
		return sign | 0x7c00
	case rest < 0x38800000: // 2^-14
		// A float32 near 0.5 has the spacing of the subnormal halves, so the addition rounds.
		return sign | uint16(math.Float32bits(math.Float32frombits(rest)+0.5))
	default:
		const rebias = (127 - 15) << 23
		return sign | uint16((rest-rebias+0xfff+rest>>13&1)>>13)
	}
}
