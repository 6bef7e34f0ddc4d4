// Package png reads and writes PNG.
package png

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"io"

	"github.com/raydiff/raydiff/render/picture"
)

// Match reports whether head starts a PNG.
func Match(head []byte) bool { return bytes.HasPrefix(head, []byte("\x89PNG")) }

// Decode reads an image.
func Decode(r *io.SectionReader) (*picture.Image, error) {
	src, err := png.Decode(r)
	if err != nil {
		return nil, err
	}
	dst, alpha := src.(*image.NRGBA)
	if !alpha {
		dst = image.NewNRGBA(src.Bounds())
		draw.Draw(dst, dst.Rect, src, image.Point{}, draw.Src)
	}
	m := picture.Interleaved(dst.Rect.Dx(), dst.Rect.Dy(), picture.Uint8, dst.Pix, "R", "G", "B", "A")
	if !alpha {
		m.Channels = m.Channels[:3]
	}
	m.Format, m.Transfer = "PNG", picture.SRGB
	return m, nil
}

// Encode writes m as a PNG.
func Encode(w io.Writer, m image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, m)
}
