package imagediff

import (
	"image"
	"math"
	"slices"

	"github.com/raydiff/raydiff/render/verdict"
)

const (
	// examined is how many of the largest clusters each test looks into, and
	// sampledPixels how many pixels of each.
	examined      = 64
	sampledPixels = 256
	// ringWidth is how far the surroundings of a cluster reach.
	ringWidth = 4
)

// colour is a pixel of a layer. Channels that the layer lacks are zero.
type colour [3]float32

func (l *Layer) colourAt(s side, at image.Point) colour {
	var c colour
	for i := range l.Channels {
		c[i] = float32(l.Channels[i].plane(s).At(at.X, at.Y))
	}
	return c
}

// changeAt returns the channel that changed most at a pixel, and its relative difference.
func (j *judge) changeAt(at image.Point) (channel int, change float32) {
	ref, got := j.layer.colourAt(refSide, at), j.layer.colourAt(gotSide, at)
	for c := range j.layer.Channels {
		if s := relative(j.precision, ref[c], got[c]); abs(s) > abs(change) {
			channel, change = c, s
		}
	}
	return channel, change
}

// ring returns some of the pixels around a rectangle.
func (j *judge) ring(r image.Rectangle) []image.Point {
	var points []image.Point
	out := r.Inset(-ringWidth)
	for _, part := range []image.Rectangle{
		image.Rect(out.Min.X, out.Min.Y, out.Max.X, r.Min.Y), image.Rect(out.Min.X, r.Max.Y, out.Max.X, out.Max.Y),
		image.Rect(out.Min.X, r.Min.Y, r.Min.X, r.Max.Y), image.Rect(r.Max.X, r.Min.Y, out.Max.X, r.Max.Y),
	} {
		points = append(points, spread(part.Intersect(j.pair.Bounds()), sampledPixels/2)...)
	}
	return points
}

// shareOf estimates the chance of something from some pixels, and is never 0.
func shareOf(points []image.Point, holds func(image.Point) bool) float64 {
	n := 0
	for _, at := range points {
		if holds(at) {
			n++
		}
	}
	return float64(n+1) / float64(len(points)+2)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// findSolids reports the blocks of one value in the result that neither the
// reference nor their own surroundings account for.
func (j *judge) findSolids() {
	reported := 0
	for _, c := range first(j.solid.clusters(4), examined) {
		// The marks leave out a solid block's last row and column.
		r := image.Rectangle{c.bounds.Min, c.bounds.Max.Add(image.Pt(1, 1))}.Intersect(j.pair.Bounds())
		points := c.pixels(sampledPixels)
		value := j.layer.colourAt(gotSide, points[len(points)/2])
		if reported == regionsEach || j.isExplained(r) || !j.isSolid(&c, r, value) {
			continue
		}
		reported++
		j.reportFill(r, points[len(points)/2], c.isBlock())
	}
}

func (j *judge) isSolid(c *cluster, r image.Rectangle, value colour) bool {
	holds := func(s side) func(image.Point) bool {
		return func(at image.Point) bool { return j.layer.colourAt(s, at) == value }
	}
	points := c.pixels(sampledPixels)
	if shareOf(points, holds(gotSide)) < 0.8 || j.typicalChange(points) < minClusterChange {
		return false
	}
	// A flat colour that has become another is bias, unless it is the colour of empty memory.
	previous := j.layer.colourAt(refSide, points[0])
	wasFlat := shareOf(points, func(at image.Point) bool {
		before := previous
		previous = j.layer.colourAt(refSide, at)
		return j.alike(before, previous)
	}) > 0.75
	if _, filled := j.fillAt(points[0]); wasFlat && !filled && value != (colour{}) {
		return false
	}
	chance := shareOf(j.ring(r), holds(gotSide))
	if c.size == area(c.bounds) && (c.size >= 9 && chance < 0.1 || chance < 0.02 && !j.filtered && j.allChanged(r)) {
		return float64(area(r))*-math.Log(chance) > j.chanceLimit()
	}
	if j.uneven && (chance > 0.25 && r != j.pair.Bounds() || !j.outweighsRare(c)) {
		return false
	}
	// Even if the value is common around, each pixel had an even chance of
	// holding it in the reference instead.
	if !j.uneven {
		chance = min(chance, 0.5)
	}
	// Free shapes are many, and the gaps between filtered samples make them.
	return float64(c.size)*-math.Log(max(chance, 0.25)) > j.chanceLimit()*j.footprint()
}

// alike reports whether two colours are within a few roundings.
func (j *judge) alike(a, b colour) bool {
	for c := range a {
		if abs(a[c]-b[c]) > 3*rounding(j.precision, a[c], b[c]) {
			return false
		}
	}
	return true
}

func (j *judge) allChanged(r image.Rectangle) bool {
	return !slices.ContainsFunc(spread(r, sampledPixels), func(at image.Point) bool { return !j.changed.has(at.X, at.Y) })
}

// minClusterChange is the least relative difference of a cluster that counts: 1%.
const minClusterChange = 0.005

func (j *judge) typicalChange(points []image.Point) float32 {
	changes := make([]float32, len(points))
	for i, at := range points {
		_, change := j.changeAt(at)
		changes[i] = abs(change)
	}
	return median(changes)
}

// outweighsRare reports whether the tiles of a cluster are off by more than
// the absence of rare samples would explain.
func (j *judge) outweighsRare(c *cluster) bool {
	tiles := cellsOf(c.bounds, tileSize)
	for channel := range j.layer.Channels {
		var sum, squares float64
		for at := range pointsOf(tiles) {
			e := &j.errors[at.Y*j.across+at.X][channel]
			sum, squares = sum+float64(e.Sum), squares+float64(e.Squares)
		}
		if math.Abs(j.temper(tiles, channel, channel+1, sum, sum/math.Sqrt(squares*j.inflation))) > limitFor(1, 1) {
			return true
		}
	}
	return false
}

const (
	// growth is about how many ways a cluster can grow by a pixel.
	growth = 6
	// rarest is the least chance of an escape that is believed. It allows for a small
	// grainy object in quiet surroundings.
	rarest = 0.02
)

// findClusters reports connected pixels that lie beyond all that the other image holds nearby.
func (j *judge) findClusters() {
	least := int(math.Ceil(j.chanceLimit() / -math.Log(growth*rarest)))
	var found []cluster
	for _, marks := range [][2]*bitmap{
		{j.escapes[refSide].above, j.escapes[gotSide].above},
		{j.escapes[refSide].below, j.escapes[gotSide].below},
	} {
		both := [2][]cluster{marks[0].clusters(least / 2), marks[1].clusters(least / 2)}
		for s, clusters := range both {
			// What the other image does by chance, this one may do too.
			bar := least
			if mirror := both[1-s]; len(mirror) >= 3 && !j.uneven {
				bar = max(bar, 2*mirror[2].size)
			}
			for _, c := range first(clusters, examined) {
				if c.size >= bar && !j.isSplat(&c) && j.standsOut(&c) {
					found = append(found, c)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b cluster) int { return b.size - a.size })
	j.reportClusters(found)
}

// standsOut weighs a cluster's size against how often a pixel around it changes as much.
func (j *judge) standsOut(c *cluster) bool {
	points := c.pixels(sampledPixels)
	channel, _ := j.changeAt(points[len(points)/2])
	change := func(at image.Point) float32 {
		return relative(j.precision, j.layer.colourAt(refSide, at)[channel], j.layer.colourAt(gotSide, at)[channel])
	}
	changes := make([]float32, len(points))
	for i, at := range points {
		changes[i] = abs(change(at))
	}
	slices.Sort(changes)
	// Half of the pixels that change as much do so the other way, unless the noise is skewed.
	chance := shareOf(j.ring(c.bounds), func(at image.Point) bool { return abs(change(at)) >= 0.9*changes[len(changes)/4] })
	if !j.uneven {
		chance /= 2
	}
	nats := float64(c.size) * -math.Log(growth*max(chance, rarest))
	return nats > j.chanceLimit()*j.footprint() && (!j.uneven || c.isBlock() || j.outweighsRare(c))
}

// splatSide is the widest that a pixel filter spreads a sample.
const splatSide = 5

// isSplat reports whether a small cluster falls away from a peak, as one sample does under a pixel filter.
func (j *judge) isSplat(c *cluster) bool {
	if max(c.bounds.Dx(), c.bounds.Dy()) > splatSide {
		return false
	}
	var sizes []float32
	for _, at := range c.pixels(sampledPixels) {
		ref, got := j.layer.colourAt(refSide, at), j.layer.colourAt(gotSide, at)
		sizes = append(sizes, abs(got[0]-ref[0])+abs(got[1]-ref[1])+abs(got[2]-ref[2]))
	}
	return slices.Max(sizes) > 3*median(sizes)
}

func (j *judge) reportClusters(found []cluster) {
	reported := 0
	for _, c := range found {
		if reported == regionsEach || j.isExplained(c.bounds) {
			continue
		}
		reported++
		points := c.pixels(sampledPixels)
		value := j.layer.colourAt(gotSide, points[0])
		if _, filled := j.fillAt(points[0]); (filled || value == colour{}) &&
			!slices.ContainsFunc(points, func(at image.Point) bool { return j.layer.colourAt(gotSide, at) != value }) {
			j.reportFill(c.bounds, points[0], c.size == area(c.bounds))
			continue
		}
		j.report(verdict.Outlier, c.bounds, "a cluster of %d pixels in %s %s", c.size, place(c.bounds), j.describePoints(points))
	}
}

// findIslands reports solid patches of change among pixels that have not
// changed. Where two runs share their random numbers, paths part ways one by
// one; a whole patch does not, unless it is an object's, and that has no
// corners and changes both ways.
func (j *judge) findIslands() {
	if j.uneven || 2*j.changed.count() > area(j.pair.Bounds()) {
		return
	}
	cores := j.changed.eroded().clusters(1)
	var found []cluster
	for _, core := range first(cores, examined) {
		r := core.bounds.Inset(-1)
		around := shareOf(j.ring(r), func(at image.Point) bool { return j.changed.has(at.X, at.Y) })
		if around > 0.1 || core.size < area(core.bounds) || j.filtered && min(r.Dx(), r.Dy()) <= splatSide {
			continue
		}
		whole := rectangleCluster(r)
		if float64(whole.size)*-math.Log(around) > j.chanceLimit() && !j.isSplat(&whole) &&
			j.typicalChange(whole.pixels(sampledPixels)) >= minClusterChange {
			found = append(found, whole)
		}
	}
	j.reportClusters(found)
}

func rectangleCluster(r image.Rectangle) cluster {
	c := cluster{bounds: r, size: area(r)}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		c.runs = append(c.runs, run{int32(y), int32(r.Min.X), int32(r.Max.X)})
	}
	return c
}
