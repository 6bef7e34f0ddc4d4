// Package view draws images and their differences into 8-bit pictures, for the
// window, the reports and the command line alike. Samples stay in their own
// type until they are drawn: exposure, range and gain belong to the view.
package view

import (
	"image"
	"math"
)

// The limits of Viewport.Scale under Zoom.
const (
	MinScale = 1.0 / 256
	MaxScale = 512
)

// Viewport places an image in a frame of any size.
type Viewport struct {
	// X and Y are the place in the image, in its pixels, that lies at the frame's centre.
	X, Y float64
	// Scale is the number of the frame's pixels to one of the image's.
	Scale float64
}

// Fit returns the viewport that shows all of region, as large as frame allows.
func Fit(region image.Rectangle, frame image.Point) Viewport {
	return Viewport{
		X:     float64(region.Min.X+region.Max.X) / 2,
		Y:     float64(region.Min.Y+region.Max.Y) / 2,
		Scale: min(float64(max(1, frame.X))/float64(max(1, region.Dx())), float64(max(1, frame.Y))/float64(max(1, region.Dy()))),
	}
}

// ToImage returns the place in the image that lies at (x, y) of the frame.
func (v Viewport) ToImage(x, y float64, frame image.Point) (float64, float64) {
	return v.X + (x-float64(frame.X)/2)/v.Scale, v.Y + (y-float64(frame.Y)/2)/v.Scale
}

// ToFrame is the inverse of ToImage.
func (v Viewport) ToFrame(x, y float64, frame image.Point) (float64, float64) {
	return (x-v.X)*v.Scale + float64(frame.X)/2, (y-v.Y)*v.Scale + float64(frame.Y)/2
}

// Pixel returns the image's pixel at (x, y) of the frame.
func (v Viewport) Pixel(x, y float64, frame image.Point) image.Point {
	x, y = v.ToImage(x, y, frame)
	return image.Pt(int(math.Floor(x)), int(math.Floor(y)))
}

// Project returns the frame's pixels that show a rectangle of the image.
func (v Viewport) Project(r image.Rectangle, frame image.Point) image.Rectangle {
	corner := func(p image.Point) image.Point {
		x, y := v.ToFrame(float64(p.X), float64(p.Y), frame)
		return image.Pt(int(math.Ceil(x-0.5)), int(math.Ceil(y-0.5)))
	}
	return image.Rectangle{corner(r.Min), corner(r.Max)}
}

// Visible returns the pixels of an unbounded image that the frame touches.
func (v Viewport) Visible(frame image.Point) image.Rectangle {
	return image.Rectangle{v.Pixel(0.5, 0.5, frame), v.Pixel(float64(frame.X)-0.5, float64(frame.Y)-0.5, frame).Add(image.Pt(1, 1))}
}

// Zoom multiplies the scale, and keeps what lies at (x, y) of the frame in its place.
func (v Viewport) Zoom(factor, x, y float64, frame image.Point) Viewport {
	fromX, fromY := v.ToImage(x, y, frame)
	v.Scale = min(max(v.Scale*factor, MinScale), MaxScale)
	toX, toY := v.ToImage(x, y, frame)
	v.X, v.Y = v.X+fromX-toX, v.Y+fromY-toY
	return v
}

// Pan moves the image by (dx, dy) of the frame's pixels.
func (v Viewport) Pan(dx, dy float64) Viewport {
	v.X, v.Y = v.X-dx/v.Scale, v.Y-dy/v.Scale
	return v
}

// Within keeps the frame's centre on an image of that size, so that it cannot be lost.
func (v Viewport) Within(size image.Point) Viewport {
	v.X, v.Y = min(max(v.X, 0), float64(size.X)), min(max(v.Y, 0), float64(size.Y))
	return v
}
