package imagediff

import (
	"math"

	"github.com/raydiff/raydiff/render/picture"
)

// Plane is one channel of one image, as it is compared. Its values are the
// stored ones, unless the other image's format called for a conversion.
type Plane struct {
	// Stored is the channel before any conversion.
	Stored *picture.Channel
	// clip limits finite values to [0,1], all that the other image can hold.
	// encode then takes linear light to sRGB.
	clip, encode bool
}

// At returns one value.
func (p Plane) At(x, y int) float64 { return p.convert(p.Stored.At(x, y)) }

// Row fills dst with the values from (x, y) rightwards.
func (p Plane) Row(dst []float32, x, y int) {
	p.Stored.Row(dst, x, y)
	if p.clip || p.encode {
		for i, v := range dst {
			dst[i] = float32(p.convert(float64(v)))
		}
	}
}

// convert leaves NaN and the infinities alone, so that they are still found.
func (p Plane) convert(v float64) float64 {
	if p.clip && !math.IsInf(v, 0) {
		v = min(max(v, 0), 1)
	}
	if p.encode {
		v = EncodeSRGB(v)
	}
	return v
}

// EncodeSRGB takes linear light to its sRGB value (IEC 61966-2-1).
func EncodeSRGB(v float64) float64 {
	if v <= 0.0031308 {
		return 12.92 * v
	}
	return 1.055*math.Pow(v, 1/2.4) - 0.055
}

// DecodeSRGB takes an sRGB value to linear light.
func DecodeSRGB(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}
