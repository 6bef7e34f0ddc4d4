package png

import (
	"bytes"
	"fmt"

	"github.com/raydiff/raydiff/render/format/internal/decode"
	"github.com/raydiff/raydiff/render/picture"
)

// unpack gives each sample of depth bits a byte of its own.
func (r rows) unpack(width, depth int) rows {
	out := newRows(width, r.height, 1)
	for y := range r.height {
		from, to := r.row(y), out.row(y)
		for x := range to {
			to[x] = from[x*depth/8] << (x * depth % 8) >> (8 - depth)
		}
	}
	return out
}

// image turns the stored samples into colours.
func (f *file) image(samples rows) (m *picture.Image, err error) {
	if f.colour == paletted {
		m, err = f.lookUp(samples)
	} else {
		m = f.direct(samples)
	}
	if err != nil {
		return nil, err
	}
	kind := [...]string{grey: "grey", rgb: "RGB", paletted: "palette", greyAlpha: "grey and alpha", rgbAlpha: "RGBA"}[f.colour]
	m.Format = fmt.Sprintf("PNG, %d-bit %s", f.depth, kind)
	m.Transfer, m.TaggedLinear, m.Metadata = picture.SRGB, f.linear, f.text.Metadata()
	return m, nil
}

func (f *file) direct(samples rows) *picture.Image {
	typ := picture.Uint8
	if f.depth == 16 {
		typ = picture.Uint16
	}
	m := picture.Interleaved(f.width, f.height, typ, samples.data, picture.ColourNames(f.channels())...)
	for i := range m.Channels {
		m.Channels[i].Offset += samples.offset(0)
		m.Channels[i].YStride = samples.stride
	}
	if f.transparency != nil && (f.colour == grey || f.colour == rgb) {
		m.Channels = append(m.Channels, f.keyAlpha(samples, typ))
	}
	switch {
	case f.depth == 16:
		decode.Swap(samples.data, 2)
	case f.depth < 8:
		scale := 255 / (byte(1)<<f.depth - 1)
		for i := range samples.data {
			samples.data[i] *= scale
		}
	}
	return m
}

// keyAlpha is opaque but where a pixel has the colour in tRNS.
func (f *file) keyAlpha(samples rows, typ picture.Type) picture.Channel {
	size := typ.Size()
	var key []byte
	for i := range f.channels() {
		key = append(key, f.transparency[2*i+2-size:][:size]...)
	}
	alpha := bytes.Repeat([]byte{0xff}, f.width*f.height*size)
	for y := range f.height {
		row := samples.row(y)
		for x := range f.width {
			if bytes.HasPrefix(row[x*len(key):], key) {
				clear(alpha[(y*f.width+x)*size:][:size])
			}
		}
	}
	return picture.Interleaved(f.width, f.height, typ, alpha, "A").Channels[0]
}

func (f *file) lookUp(indices rows) (*picture.Image, error) {
	var colours [256][4]byte
	count, size := len(f.palette)/3, 3
	for i := range count {
		colours[i] = [4]byte{f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], 0xff}
	}
	for i, alpha := range f.transparency {
		colours[i][3], size = alpha, 4
	}
	data := decode.Alloc(f.width*f.height*size + 1)
	for y := range f.height {
		to := data[y*f.width*size:]
		for x, index := range indices.row(y) {
			if int(index) >= count {
				return nil, fmt.Errorf("pixel (%d,%d) has index %d in a palette of %d colours", x, y, index, count)
			}
			*(*[4]byte)(to[x*size:]) = colours[index]
		}
	}
	return picture.Interleaved(f.width, f.height, picture.Uint8, data, picture.ColourNames(size)...), nil
}
