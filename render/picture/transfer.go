package picture

import "math"

// Transfer is the curve between stored colour values and light.
type Transfer uint8

// The transfer curves.
const (
	Linear Transfer = iota
	SRGB
)

// SRGBToLinear decodes a value by IEC 61966-2-1. Nothing is clamped: the
// straight part of the curve goes on below 0 and the power above 1.
func SRGBToLinear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// LinearToSRGB is the inverse of SRGBToLinear.
func LinearToSRGB(v float64) float64 {
	if v <= 0.0031308 {
		return v * 12.92
	}
	root := math.Cbrt(v) // 1/2.4 is 1/3 + 1/12, and roots are faster than a power
	return 1.055*root*math.Sqrt(math.Sqrt(root)) - 0.055
}
