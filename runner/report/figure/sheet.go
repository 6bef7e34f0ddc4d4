package figure

import (
	"image"

	"github.com/disintegration/imaging"

	"github.com/raydiff/raydiff/render/view"
)

// TileSide is the longer side of a contact sheet's pictures at their largest.
const TileSide = 296

// Sheet is a contact sheet: one output as each driver and variant made it.
type Sheet struct {
	Title string
	Notes []string
	Tiles []Tile
	// Limit is where the ramp of every difference ends.
	Limit     float64
	NonFinite bool
}

// Tile is one result. Its pictures come from Miniature, and are nil where there is none.
type Tile struct {
	Label  string
	Notes  [2]string
	Status string
	// Good and Bad colour the status.
	Good, Bad           bool
	Picture, Difference *image.RGBA
}

// Miniature draws an image at a tile's size, so that the image can be closed.
func Miniature(p view.Painter) *image.RGBA {
	_, scale := fitted(p.Size(), TileSide)
	return view.Crop(p, image.Rectangle{Max: p.Size()}, scale)
}

// PNG draws the sheet, smaller if that is needed to keep it within a limit, in bytes.
func (s *Sheet) PNG(limit int64) ([]byte, error) { return encodeWithin(limit, TileSide, s.draw) }

func (s *Sheet) draw(side int) *image.RGBA {
	const most, narrowest = 5, 220 // columns, and the pixels that their labels need
	rows := (len(s.Tiles) + most - 1) / most
	columns, pitch := max(3, (len(s.Tiles)+rows-1)/rows), max(side, narrowest)+gap
	c := newCanvas(2*margin + columns*pitch - gap)
	c.heading(s.Title, s.Notes)
	frame := image.Pt(pitch-gap, 1)
	for _, t := range s.Tiles {
		if t.Picture != nil {
			frame.Y = max(frame.Y, t.Picture.Rect.Dy()*side/TileSide)
		}
	}
	top := c.y
	for i, t := range s.Tiles {
		if i%columns == 0 {
			top = c.y
		}
		c.y = t.draw(c, image.Pt(margin+i%columns*pitch, top), frame, side) + 2*gap
	}
	c.y -= gap
	if s.NonFinite {
		c.key(margin, c.y)
	}
	c.y = c.legend(margin+(columns-1)*pitch, c.y, frame.X, s.Limit)
	return c.finish()
}

// draw returns the y below the tile.
func (t Tile) draw(c *canvas, at, frame image.Point, side int) int {
	y := c.text(c.label, ink, at.X, at.Y, frame.X, t.Label)
	for _, note := range t.Notes {
		y = c.text(c.note, faint, at.X, y, frame.X, note)
	}
	colour := faint
	if t.Good {
		colour = good
	} else if t.Bad {
		colour = alarm
	}
	y = c.text(c.label, colour, at.X, y, frame.X, t.Status)
	for _, m := range []*image.RGBA{t.Picture, t.Difference} {
		var shown image.Image
		if m != nil {
			shown = imaging.Fit(m, side, side, imaging.Box)
		}
		c.image(image.Rectangle{Max: frame}.Add(image.Pt(at.X, y+4)), shown)
		y += 4 + frame.Y
	}
	return y
}
