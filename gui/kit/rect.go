package kit

import "fyne.io/fyne/v2"

// Rect is a part of a panel. Its Cut methods take a strip off one side, and return the strip.
type Rect struct{ X, Y, W, H float32 }

// CutLeft takes a strip off the left.
func (r *Rect) CutLeft(w float32) Rect {
	w = max(0, min(w, r.W))
	r.X, r.W = r.X+w, r.W-w
	return Rect{r.X - w, r.Y, w, r.H}
}

// CutRight takes a strip off the right.
func (r *Rect) CutRight(w float32) Rect {
	w = max(0, min(w, r.W))
	r.W -= w
	return Rect{r.X + r.W, r.Y, w, r.H}
}

// CutTop takes a strip off the top.
func (r *Rect) CutTop(h float32) Rect {
	h = max(0, min(h, r.H))
	r.Y, r.H = r.Y+h, r.H-h
	return Rect{r.X, r.Y - h, r.W, h}
}

// CutBottom takes a strip off the bottom.
func (r *Rect) CutBottom(h float32) Rect {
	h = max(0, min(h, r.H))
	r.H -= h
	return Rect{r.X, r.Y + r.H, r.W, h}
}

// Inset shrinks r by x on the left and right, and by y at the top and bottom.
func (r Rect) Inset(x, y float32) Rect {
	return Rect{r.X + x, r.Y + y, max(0, r.W-2*x), max(0, r.H-2*y)}
}

// Centre returns a rectangle of that size in the middle of r.
func (r Rect) Centre(w, h float32) Rect { return Rect{r.X + (r.W-w)/2, r.Y + (r.H-h)/2, w, h} }

// Right is the x of the right edge.
func (r Rect) Right() float32 { return r.X + r.W }

// Bottom is the y of the bottom edge.
func (r Rect) Bottom() float32 { return r.Y + r.H }

// Contains reports whether p is inside r.
func (r Rect) Contains(p fyne.Position) bool {
	return p.X >= r.X && p.X < r.Right() && p.Y >= r.Y && p.Y < r.Bottom()
}

// Intersect returns what both cover, which may have no area.
func (r Rect) Intersect(o Rect) Rect {
	x, y := max(r.X, o.X), max(r.Y, o.Y)
	return Rect{x, y, max(0, min(r.Right(), o.Right())-x), max(0, min(r.Bottom(), o.Bottom())-y)}
}

// Empty reports whether r has no area.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Share returns how far across r an x lies, from 0 to 1.
func (r Rect) Share(x float32) float64 { return float64(min(max((x-r.X)/max(r.W, 1), 0), 1)) }
