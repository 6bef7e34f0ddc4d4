package view

import (
	"encoding/binary"
	"image/color"
	"math"
	"math/bits"
	"sync"
)

// The colours of samples that are not finite, in pictures and in maps. No ramp holds them.
var (
	NaNColour = color.RGBA{0x00, 0xff, 0x40, 0xff}
	InfColour = color.RGBA{0x00, 0xf0, 0xff, 0xff}
)

// HighlightColour marks pixels over a dimmed picture.
var HighlightColour = color.RGBA{0xff, 0x2d, 0x55, 0xff}

// Ramp is a scale of colours for a Map.
type Ramp uint8

// The ramps.
const (
	// Heat runs from black at zero to pale yellow at the limit, whatever the
	// sign. It is magma, the ramp of NVIDIA's FLIP.
	Heat Ramp = iota
	// Diverging is blue below zero, black at zero and orange above.
	Diverging
)

// At returns the colour of a share of the limit, from -1 to 1.
func (r Ramp) At(share float64) color.RGBA {
	p := r.palette()[paletteIndex(float32(share*255))]
	return color.RGBA{uint8(p), uint8(p >> 8), uint8(p >> 16), 0xff}
}

// palette holds 256 steps up from zero, then 256 steps down from it.
type palette [512]uint32

func (r Ramp) palette() *palette { return &palettes()[r] }

var palettes = sync.OnceValue(func() *[2]palette {
	magma := []uint32{ // every fifth of its 256 entries
		0x000004, 0x02020b, 0x050416, 0x090720, 0x0e0b2b, 0x140e36, 0x1a1042, 0x21114e, 0x29115a, 0x311165, 0x390f6e, 0x420f75, 0x4a1079,
		0x52137c, 0x5a167e, 0x621980, 0x6a1c81, 0x721f81, 0x792282, 0x812581, 0x892881, 0x912b81, 0x992d80, 0xa1307e, 0xaa337d, 0xb2357b,
		0xba3878, 0xc23b75, 0xca3e72, 0xd2426f, 0xd9466b, 0xe04c67, 0xe75263, 0xec5860, 0xf1605d, 0xf4695c, 0xf7725c, 0xf97b5d, 0xfb8560,
		0xfc8e64, 0xfd9869, 0xfea16e, 0xfeaa74, 0xfeb47b, 0xfebd82, 0xfec68a, 0xfecf92, 0xfed89a, 0xfde2a3, 0xfdebac, 0xfcf4b6, 0xfcfdbf,
	}
	var p [2]palette
	blend(p[Heat][:256], magma)
	blend(p[Heat][256:], magma)
	blend(p[Diverging][:256], []uint32{0x000004, 0x7a2c0c, 0xe0661a, 0xffb05c, 0xffeccf})
	blend(p[Diverging][256:], []uint32{0x000004, 0x173a80, 0x2f74e0, 0x7fb0ff, 0xdce8ff})
	return &p
})

// blend spreads evenly spaced 0xRRGGBB stops over dst.
func blend(dst, stops []uint32) {
	for i := range dst {
		at := float64(i*(len(stops)-1)) / float64(len(dst)-1)
		low := min(int(at), len(stops)-2)
		mix := func(shift int) uint8 {
			a, b := float64(stops[low]>>shift&0xff), float64(stops[low+1]>>shift&0xff)
			return uint8(a + (b-a)*(at-float64(low)) + 0.5)
		}
		dst[i] = packed(color.RGBA{mix(16), mix(8), mix(0), 0xff})
	}
}

// paletteIndex takes a value scaled so that the limit is 255.
func paletteIndex(v float32) uint32 {
	const top = 0x437f0000 // 255
	b := math.Float32bits(v)
	return (uint32(int32(math.Float32frombits(min(b&^signBit, top))+0.5)) | b>>31<<8) & 511
}

const (
	signBit      = 1 << 31
	exponentBits = 0xff << 23
	opaque       = 0xff << 24
)

// packed is a colour as the little-endian word that image.RGBA stores.
func packed(c color.RGBA) uint32 {
	return binary.LittleEndian.Uint32([]byte{c.R, c.G, c.B, c.A})
}

func finite(v float32) bool { return math.Float32bits(v)&exponentBits != exponentBits }

// nonFiniteColour is the colour of a pixel with a sample that is not finite.
func nonFiniteColour(samples ...float32) uint32 {
	for _, v := range samples {
		if math.IsNaN(float64(v)) {
			return packed(NaNColour)
		}
	}
	return packed(InfColour)
}

// magnitude orders values by their distance from zero, with NaN beyond the infinities.
func magnitude(v float32) uint32 { return bits.RotateLeft32(math.Float32bits(v), 1) }

func fromMagnitude(m uint32) float32 { return math.Float32frombits(bits.RotateLeft32(m, -1)) }
