package view

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"sync"
)

// Map is one signed value for each pixel: an error, a significance, a mask.
// Zoomed out, each pixel of the frame shows the largest value under it.
type Map struct {
	plane  pyramid
	fitted func() float64
}

// NewMap returns a map over values, which go row by row and must not be changed afterwards.
func NewMap(size image.Point, values []float32) *Map {
	return newMap(size, func() rowFunc { return storedRows(values, size.X) })
}

func newMap(size image.Point, base func() rowFunc) *Map {
	m := &Map{plane: pyramid{size: size, base: base, pool: poolLargest}}
	m.fitted = sync.OnceValue(m.fit)
	return m
}

// At returns the value of a pixel.
func (m *Map) At(x, y int) float32 { return m.plane.base()(make([]float32, 1), x, y)[0] }

// Limit is a round number that all but the largest values stay under: a good end for a ramp.
func (m *Map) Limit() float64 { return m.fitted() }

func (m *Map) fit() float64 {
	values := m.plane.sample(func(v float32) bool { return v != 0 })
	if len(values) < 200 { // the lattice may have missed the few that matter
		level := max(1, coveringLevel(Fit(image.Rectangle{Max: m.plane.size}, image.Pt(512, 512)).Scale))
		read, size := m.plane.level(level), levelSize(m.plane.size, level)
		for y := range size.Y {
			values = append(values, read(make([]float32, size.X), 0, y)...)
		}
		values = slices.DeleteFunc(values, func(v float32) bool { return v == 0 || !finite(v) })
	}
	if len(values) == 0 {
		return 1
	}
	for i, v := range values {
		values[i] = max(v, -v)
	}
	slices.Sort(values)
	return RoundUp(float64(values[len(values)-1-len(values)/200]))
}

// RoundUp returns the first of 1, 2, 5, 10, 20 and so on that a positive v does not exceed.
func RoundUp(v float64) float64 {
	exponent := int(math.Floor(math.Log10(v)))
	for _, lead := range []float64{1, 2, 5} {
		if round := lead * math.Pow10(exponent); v <= round*(1+1e-6) {
			return round
		}
	}
	return math.Pow10(exponent + 1)
}

// Coloured returns the map on a ramp that ends at limit.
func (m *Map) Coloured(r Ramp, limit float64) Painter {
	palette, scale := r.palette(), float32(min(255/limit, math.MaxFloat32))
	return shadedMap{m, false, func(colours []uint32, values []float32) {
		for i, v := range values[:len(colours)] {
			colours[i] = palette[paletteIndex(v*scale)]
			if !finite(v) {
				colours[i] = nonFiniteColour(v)
			}
		}
	}}
}

// HighlightedOver returns under, dimmed and grey, with the pixels marked where the map exceeds the limit.
func (m *Map) HighlightedOver(limit float32, under Painter) Painter {
	mark, within := packed(HighlightColour), magnitude(limit)|1
	return overlay{under, shadedMap{m, true, func(colours []uint32, values []float32) {
		for i, v := range values[:len(colours)] {
			colours[i] = mark * min(1, max(magnitude(v), within)-within)
			if !finite(v) {
				colours[i] = nonFiniteColour(v)
			}
		}
	}}}
}

// Beyond returns under, dimmed and grey, with the map on a ramp wherever it is at least floor from zero.
func (m *Map) Beyond(floor float32, r Ramp, limit float64, under Painter) Painter {
	top := m.Coloured(r, limit).(shadedMap)
	colour := top.shade
	top.over, top.shade = true, func(colours []uint32, values []float32) {
		colour(colours, values)
		for i, v := range values[:len(colours)] {
			if magnitude(v) < magnitude(floor) {
				colours[i] = 0
			}
		}
	}
	return overlay{under, top}
}

// pooledSamples is the size of the largest level that is pooled afresh for a frame. That is sharper
// than a coarser level, which may be enlarged up to twice, but slower.
const pooledSamples = 2 << 20

type shadedMap struct {
	*Map
	over  bool
	shade func(colours []uint32, values []float32)
}

func (s shadedMap) Size() image.Point { return s.plane.size }

func (s shadedMap) Paint(dst *image.RGBA, v Viewport) {
	level := coveringLevel(v.Scale)
	if finer := newGrid(dst, v, s.plane.size, max(0, level-1)); finer.step > 1 && finer.size.X*finer.size.Y <= pooledSamples {
		finer.paintLargest(&s.plane, level-1, s.over, s.shade)
		return
	}
	g := newGrid(dst, v, s.plane.size, level)
	g.paintNearest(s.over, func(width int) shadeFunc {
		read, scratch := s.plane.level(level), make([]float32, width)
		return func(colours []uint32, x, y int) { s.shade(colours, read(scratch, x, y)) }
	})
}

type overlay struct{ under, top Painter }

func (o overlay) Size() image.Point { return o.under.Size() }

func (o overlay) Paint(dst *image.RGBA, v Viewport) {
	o.under.Paint(dst, v)
	g := newGrid(dst, v, o.Size(), 0)
	inBands(g.area.Dy(), func() func(y0, y1 int) {
		return func(y0, y1 int) {
			for y := y0; y < y1; y++ {
				dim(g.pixels(y))
			}
		}
	})
	o.top.Paint(dst, v)
}

// dim turns pixels grey at three eighths of their brightness, two at a time.
func dim(pixels []byte) {
	grey := func(p uint64) uint64 {
		const low = 0xff_000000ff
		return ((p&low+(p>>8&low)*2+p>>16&low)*3>>5&0x7f_0000007f)*0x010101 | opaque<<32 | opaque
	}
	for ; len(pixels) >= 8; pixels = pixels[8:] {
		binary.LittleEndian.PutUint64(pixels, grey(binary.LittleEndian.Uint64(pixels)))
	}
	if len(pixels) == 4 {
		binary.LittleEndian.PutUint32(pixels, uint32(grey(uint64(binary.LittleEndian.Uint32(pixels)))))
	}
}

// CountOver returns the number of pixels that HighlightedOver marks.
func (m *Map) CountOver(limit float32) (n int64) {
	read, scratch, within := m.plane.base(), make([]float32, m.plane.size.X), magnitude(limit)|1
	for y := range m.plane.size.Y {
		for _, v := range read(scratch, 0, y) {
			n += int64(min(1, max(magnitude(v), within)-within))
		}
	}
	return n
}
