package figure

import (
	"fmt"
	"image"
	"math"
	"strconv"

	"github.com/raydiff/raydiff/render/view"
)

// Comparison shows reference, result and difference, and under them a row of enlarged crops for each region.
type Comparison struct {
	Title string
	Notes []string
	// Panels are the reference, the result and the difference.
	Panels [3]Panel
	// Limit is where the difference's ramp ends.
	Limit float64
	// NonFinite adds a key to the colours of NaN and infinity.
	NonFinite bool
	Regions   []Region
}

// Panel is a picture with what it is and where it came from.
type Panel struct {
	Label, Note string
	Painter     view.Painter
}

// Region is a place worth a closer look.
type Region struct {
	Bounds  image.Rectangle
	Caption string
}

// PNG draws the picture, smaller if that is needed to keep it within a limit, in bytes.
func (f *Comparison) PNG(limit int64) ([]byte, error) { return encodeWithin(limit, 512, f.draw) }

func (f *Comparison) draw(side int) *image.RGBA {
	c := newCanvas(2*margin + 3*side + 2*gap)
	c.heading(f.Title, f.Notes)
	whole := image.Rectangle{Max: f.Panels[2].Painter.Size()}
	size, scale := fitted(whole.Size(), side)
	column := func(i int) int { return margin + i*(side+gap) }

	top := c.y
	for i, p := range f.Panels {
		c.y = c.text(c.note, faint, column(i), c.text(c.label, ink, column(i), top, side, p.Label), side, p.Note) + 2
		m := view.Crop(p.Painter, whole, scale)
		c.image(image.Rect(0, 0, side, size.Y).Add(image.Pt(column(i), c.y)), m)
		if i == 2 {
			f.mark(c, m, image.Pt(column(i)+(side-m.Rect.Dx())/2, c.y), scale)
		}
	}
	c.y += size.Y + 6
	if f.NonFinite {
		c.key(column(1), c.y)
	}
	c.y = c.legend(column(2), c.y, side, f.Limit)

	for n, region := range f.Regions {
		frame := image.Pt(side, side*5/8)
		around, zoom := surroundings(region.Bounds, whole, frame)
		c.y += gap / 2
		c.paragraph(c.note, ink, fmt.Sprintf("%d. %s (shown at %.3gx)", n+1, region.Caption, zoom))
		for i, p := range f.Panels {
			m := view.Crop(p.Painter, around, zoom)
			view.Outline(m, scaled(region.Bounds.Sub(around.Min), zoom).Inset(-2), 1, view.RegionColour)
			c.image(image.Rectangle{Max: frame}.Add(image.Pt(column(i), c.y+2)), m)
		}
		c.y += frame.Y + gap/2
	}
	return c.finish()
}

// mark outlines and numbers the regions on a panel that lies at a place on the canvas.
func (f *Comparison) mark(c *canvas, m *image.RGBA, at image.Point, scale float64) {
	for n, region := range f.Regions {
		r := scaled(region.Bounds, scale).Inset(-2)
		view.Outline(m, r, 2, view.RegionColour)
		size := image.Pt(18, 20)
		corner := image.Pt(min(max(r.Min.X-2, 0), m.Rect.Dx()-size.X), r.Min.Y-2-size.Y)
		if corner.Y < 0 {
			corner.Y = min(r.Max.Y+2, m.Rect.Dy()-size.Y)
		}
		view.Fill(m, image.Rectangle{corner, corner.Add(size)}, view.RegionColour)
		c.text(c.label, paper, at.X+corner.X+4, at.Y+corner.Y, size.X, strconv.Itoa(n+1))
	}
}

func scaled(r image.Rectangle, scale float64) image.Rectangle {
	down, up := func(v int) int { return int(float64(v) * scale) }, func(v int) int { return int(math.Ceil(float64(v) * scale)) }
	return image.Rect(down(r.Min.X), down(r.Min.Y), up(r.Max.X), up(r.Max.Y))
}

// surroundings returns the part of an image that fills a frame with a region and
// some of what lies around it, and its zoom: a whole number unless it shrinks.
func surroundings(region, whole image.Rectangle, frame image.Point) (image.Rectangle, float64) {
	const context, closest = 1.4, 24
	zoom := min(float64(frame.X)/(context*float64(region.Dx())), float64(frame.Y)/(context*float64(region.Dy())), closest)
	if zoom > 1 {
		zoom = math.Floor(zoom)
	}
	return Around(region, whole, image.Pt(int(math.Ceil(float64(frame.X)/zoom)), int(math.Ceil(float64(frame.Y)/zoom)))), zoom
}

// Around returns a rectangle of up to that size within whole, as nearly centred on a region as it can be.
func Around(region, whole image.Rectangle, size image.Point) image.Rectangle {
	corner := region.Min.Add(region.Max).Sub(size).Div(2)
	corner = image.Pt(max(0, min(corner.X, whole.Max.X-size.X)), max(0, min(corner.Y, whole.Max.Y-size.Y)))
	return image.Rectangle{corner, corner.Add(size)}.Intersect(whole)
}
