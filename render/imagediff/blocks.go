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
	for _, c := range first(j.solid.withoutSpecks().clusters(4), examined) {
		// The marks leave out a solid block's last row and column.
		r := image.Rectangle{c.bounds.Min, c.bounds.Max.Add(image.Pt(1, 1))}.Intersect(j.pair.Bounds())
		points := c.pixels(sampledPixels)
		value := j.layer.colourAt(gotSide, points[len(points)/2])
		if reported == regionsEach || j.isExplained(r) || !j.isSolid(&c, r, value) {
			continue
		}
		reported++
		j.reportFill(r, points[len(points)/2], 10*c.size >= 9*area(c.bounds))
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
	before := j.layer.colourAt(refSide, points[0])
	wasFlat := shareOf(points, func(at image.Point) bool { return j.layer.colourAt(refSide, at) == before }) > 0.8
	if _, filled := j.fillAt(points[0]); wasFlat && !filled && value != (colour{}) {
		return false
	}
	rectangular := c.size == area(c.bounds) && c.size >= 9
	if j.uneven && !rectangular && !j.outweighsRare(c) {
		return false
	}
	// Even if the value is common around, each pixel had an even chance of
	// holding it in the reference instead.
	chance := min(shareOf(j.ring(r), holds(gotSide)), 0.5)
	if j.uneven {
		chance = shareOf(j.ring(r), holds(gotSide))
	}
	if !rectangular {
		chance = max(chance, 0.25) // free shapes are many
	}
	return float64(c.size)*-math.Log(chance) > j.chanceLimit()*j.inflation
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

// outweighsRare reports whether a cluster's sum is more than the absence of
// rare samples would explain. See confirmPlain.
func (j *judge) outweighsRare(c *cluster) bool {
	points := c.pixels(sampledPixels)
	for channel := range j.layer.Channels {
		differences := make([]float32, len(points))
		for i, at := range points {
			differences[i] = j.layer.colourAt(gotSide, at)[channel] - j.layer.colourAt(refSide, at)[channel]
		}
		sum := float64(median(differences)) * float64(c.size)
		if math.Abs(sum) > j.chanceLimit()*j.inflation*j.largestAround(cellsOf(c.bounds, tileSize), channel, channel+1, sum < 0) && sum != 0 {
			return true
		}
	}
	return false
}

// escapeNats is the evidence in one more pixel of a cluster of escapes. Noise
// escapes at one pixel in fifty or fewer, and a cluster can grow in about six ways.
const escapeNats = 2.1

// findClusters reports connected pixels that lie beyond all that the other image holds nearby.
func (j *judge) findClusters() {
	need := j.chanceLimit() / escapeNats * math.Sqrt(j.inflation)
	var found []weighed
	for _, above := range []bool{true, false} {
		both := [2][]weighed{j.escapeClusters(refSide, above, need), j.escapeClusters(gotSide, above, need)}
		for s, clusters := range both {
			// What the other image does by chance, this one may do too.
			bar := need
			if mirror := both[1-s]; len(mirror) >= 3 && !j.uneven {
				bar = max(bar, 2*mirror[2].weight)
			}
			for _, c := range first(clusters, examined) {
				if c.weight >= bar && !j.isSplat(&c.cluster) && (!j.uneven || j.outweighsRare(&c.cluster)) {
					found = append(found, c)
				}
			}
		}
	}
	slices.SortStableFunc(found, heavierFirst)
	j.reportClusters(found)
}

// weighed is a cluster in which the pixels that escape far count twice.
type weighed struct {
	cluster
	weight float64
}

func heavierFirst(a, b weighed) int { return int(b.weight - a.weight) }

func (j *judge) escapeClusters(s side, above bool, need float64) []weighed {
	marks := j.escapes[s].below
	if above {
		marks = j.escapes[s].above
	}
	var out []weighed
	for _, c := range marks.withoutSpecks().clusters(max(3, int(need/3))) {
		w := weighed{c, float64(c.size)}
		for _, r := range c.runs {
			w.weight += float64(j.escapes[s].far.countIn(image.Rect(int(r.x0), int(r.y), int(r.x1), int(r.y)+1)))
		}
		out = append(out, w)
	}
	slices.SortStableFunc(out, heavierFirst)
	return out
}

// isSplat reports whether a small cluster falls away from a peak, as one sample does under a pixel filter.
func (j *judge) isSplat(c *cluster) bool {
	if c.bounds.Dx() > 6 || c.bounds.Dy() > 6 {
		return false
	}
	var sizes []float32
	for _, at := range c.pixels(sampledPixels) {
		ref, got := j.layer.colourAt(refSide, at), j.layer.colourAt(gotSide, at)
		sizes = append(sizes, abs(got[0]-ref[0])+abs(got[1]-ref[1])+abs(got[2]-ref[2]))
	}
	return slices.Max(sizes) > 3*median(sizes)
}

func (j *judge) reportClusters(found []weighed) {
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
	var found []weighed
	for _, core := range first(cores, examined) {
		r := core.bounds.Inset(-1)
		around := shareOf(j.ring(r), func(at image.Point) bool { return j.changed.has(at.X, at.Y) })
		if around > 0.1 || core.size < area(core.bounds) {
			continue
		}
		whole := rectangleCluster(r)
		if float64(whole.size)*-math.Log(around) > j.chanceLimit() && !j.isSplat(&whole) &&
			j.typicalChange(whole.pixels(sampledPixels)) >= minClusterChange {
			found = append(found, weighed{cluster: whole})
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
