package view

import (
	"image"
	"image/color"
	"image/draw"
)

// Painter is an image with all that decides its colours. It is safe for concurrent use.
type Painter interface {
	// Size is that of the image, in its own pixels.
	Size() image.Point
	// Paint draws into dst, which is the viewport's frame and may be a sub-image.
	// It leaves alone the pixels of dst that lie outside the image.
	Paint(dst *image.RGBA, v Viewport)
}

// Thumbnail returns the whole image, shrunk where it must be to fit within limit.
func Thumbnail(p Painter, limit image.Point) *image.RGBA {
	whole := image.Rectangle{Max: p.Size()}
	return Crop(p, whole, min(1, Fit(whole, limit).Scale))
}

// Crop returns a region of the image at a scale. Above 1, its pixels are sharp squares.
func Crop(p Painter, region image.Rectangle, scale float64) *image.RGBA {
	scaled := func(n int) int { return max(1, int(float64(n)*scale+1e-6)) }
	dst := image.NewRGBA(image.Rect(0, 0, scaled(region.Dx()), scaled(region.Dy())))
	v := Fit(region, dst.Rect.Size())
	v.Scale = scale
	p.Paint(dst, v)
	return dst
}

// Fill paints a rectangle of dst in one colour.
func Fill(dst *image.RGBA, r image.Rectangle, c color.RGBA) {
	draw.Draw(dst, r, &image.Uniform{c}, image.Point{}, draw.Src)
}

// Surround returns the four rectangles that make up outer without inner.
func Surround(outer, inner image.Rectangle) [4]image.Rectangle {
	return [4]image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)},
		{image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
		{image.Pt(outer.Min.X, inner.Min.Y), image.Pt(inner.Min.X, inner.Max.Y)},
		{image.Pt(inner.Max.X, inner.Min.Y), image.Pt(outer.Max.X, inner.Max.Y)},
	}
}

// Outline draws a line of that width around r, outside it where dst has the room, with a dark edge.
func Outline(dst *image.RGBA, r image.Rectangle, width int, c color.RGBA) {
	outer := r.Inset(-width - 1).Intersect(dst.Rect)
	for _, side := range Surround(outer.Inset(-1), outer) {
		Fill(dst, side, color.RGBA{A: 0xff})
	}
	for _, side := range Surround(outer, outer.Inset(width)) {
		Fill(dst, side, c)
	}
}
