package view

import "image"

// Wipe shows left up to a share of the frame's width, from 0 to 1, and right beyond it.
func Wipe(left, right Painter, share float64) Painter { return wipe{left, right, share} }

type wipe struct {
	left, right Painter
	share       float64
}

func (w wipe) Size() image.Point {
	return image.Rectangle{Max: w.left.Size()}.Union(image.Rectangle{Max: w.right.Size()}).Max
}

func (w wipe) Paint(dst *image.RGBA, v Viewport) {
	left, right := dst.Rect, dst.Rect
	left.Max.X = dst.Rect.Min.X + int(w.share*float64(dst.Rect.Dx())+0.5)
	right.Min.X = left.Max.X
	w.left.Paint(dst.SubImage(left).(*image.RGBA), v.Pan(float64(right.Dx())/2, 0))
	w.right.Paint(dst.SubImage(right).(*image.RGBA), v.Pan(-float64(left.Dx())/2, 0))
}
