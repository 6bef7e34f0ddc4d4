package imagediff

import (
	"image"
	"math"
	"slices"

	"github.com/raydiff/raydiff/render/imagediff/block"
	"github.com/raydiff/raydiff/render/verdict"
)

const (
	// minGrainRatio is the least ratio of two images' grain that counts: a fifth more samples.
	minGrainRatio = 1.1
	// minShift is the least shift that counts, in pixels.
	minShift = 0.02
)

// findPatterns reports the regions where differences repeat at a distance, as
// those of stripes, grids and blurred edges do even when their mean is zero.
func (j *judge) findPatterns() {
	least := lazyTable(j.grid(), func(i int) (float32, float32) { return max(j.tiles[i].least, minBias/2), 0 })
	// The correlation that a wide pixel filter, or skewed noise beside an edge, may leave at these distances.
	stray, side := 0.02*j.inflation, 2
	if j.uneven {
		stray, side = 0.35, 3
	}
	var fields []*field
	for lag := range len(block.Lags) - 1 {
		sizes := lazyTable(j.grid(), func(i int) (float32, float32) { return j.tiles[i].covariance[lag], j.tiles[i].magnitude })
		fields = append(fields, &field{
			size: j.grid(), unit: tileSize, shapes: patches(j.grid(), side),
			cell: func(i int) (float32, float32) { return vote(j.tiles[i].lagZ[lag]) },
			confirm: func(cells image.Rectangle, _, z float64) float64 {
				covariance, magnitude := sizes(cells)
				covariance *= math.Copysign(1, z)
				smallest, _ := least(cells)
				// Covariance over magnitude is the pattern's share of the variance.
				return confirmIf(covariance > stray*magnitude && math.Sqrt(covariance*magnitude) > smallest*tileArea, z)
			},
		})
	}
	j.findRegions(fields, func(h hit) {
		// Every other fault is a pattern too, and so is the light that it throws around.
		if !slices.ContainsFunc(j.explained, func(known image.Rectangle) bool { return overlap(known, h.pixels) }) || len(j.findings) == 0 {
			j.say(verdict.Pattern, h.pixels, "%s differs by a pattern, which noise would not make", j.regionName(h.pixels))
		}
		j.explained = append(j.explained, h.pixels)
	})
}

// roughnessField compares the grain of the two images.
func (j *judge) roughnessField() (f *field, ratio func(pixels image.Rectangle) float64) {
	rough := lazyTable(j.grid(), func(i int) (float32, float32) { return j.tiles[i].rough[refSide], j.tiles[i].rough[gotSide] })
	// A brighter copy is rougher in proportion, and so is measured against its own level too.
	own := lazyTable(j.grid(), func(i int) (float32, float32) {
		t := &j.tiles[i]
		return t.rough[refSide] * t.gain, t.rough[gotSide] * (1 - t.gain)
	})
	least := lazyTable(j.grid(), func(i int) (float32, float32) { return max(j.tiles[i].least, minBias/2), 0 })
	f = &field{
		size: j.grid(), unit: tileSize, shapes: patches(j.grid(), 2),
		cell: func(i int) (float32, float32) { return vote(j.tiles[i].roughZ) },
		confirm: func(cells image.Rectangle, _, z float64) float64 {
			less, more := rough(cells)
			ownLess, ownMore := own(cells)
			if z < 0 {
				less, more, ownLess, ownMore = more, less, ownMore, ownLess
			}
			smallest, _ := least(cells)
			return confirmIf(more > minGrainRatio*less && ownMore > minGrainRatio*ownLess && more-less > smallest/2, z)
		},
	}
	return f, func(pixels image.Rectangle) float64 {
		ref, got := rough(cellsOf(pixels, tileSize))
		return got / ref
	}
}

// grainDifference is a region where one image is the grainier.
type grainDifference struct {
	region   image.Rectangle
	grainier side
	ratio    float64 // 1 or more
}

func (j *judge) compareGrain() (grainDifference, bool) {
	f, ratio := j.roughnessField()
	h, ok := j.search(f)
	if !ok {
		return grainDifference{grainier: gotSide}, false
	}
	r := h.pixels.Intersect(j.pair.Bounds())
	if h.z < 0 {
		return grainDifference{r, refSide, 1 / ratio(r)}, true
	}
	return grainDifference{r, gotSide, ratio(r)}, true
}

// reportGrain words a difference in grain. With widespread set, it is most of
// what differs, as it is between two sample counts.
func (j *judge) reportGrain(g grainDifference, widespread bool) {
	samples := widespread && g.grainier == gotSide && g.ratio > 1.5
	if !samples && len(j.findings) > 0 && (widespread || slices.ContainsFunc(j.explained, g.region.Overlaps)) {
		return
	}
	subject, how := "the result", "far"
	if !widespread || 4*area(g.region) < area(j.pair.Bounds()) {
		subject = j.regionName(g.region) + " of the result"
	}
	if g.ratio < 100 {
		how = number(g.ratio) + " times"
	}
	what := "grainier than the reference; if it is meant to have fewer samples"
	if g.grainier == refSide {
		what = "smoother than the reference: blurred, denoised or of more samples; if that is meant"
	}
	j.say(verdict.Noisier, g.region, "%s is %s %s, compare with --noisy (noisy = true in a suite)", subject, how, what)
	// Much more grain is likelier the cause of the other findings than their effect, unless it is a pattern's.
	if last := len(j.findings) - 1; samples && j.findings[0].Kind != verdict.Pattern {
		j.findings = slices.Concat(j.findings[last:], j.findings[:last])
	}
}

// drift sums the evidence for a shift along one axis. A shift darkens the
// edges that rise and brightens those that fall, or the reverse; bias cannot.
type drift struct {
	edges [2]struct{ sum, squares float64 } // falling, rising
	// along and squares fit the tiles' differences to their gradients.
	along, squares float64
}

func (d *drift) take(s *block.Slope, relative float32) {
	edge := &d.edges[1-math.Float32bits(s.Gradient)>>31]
	edge.sum += float64(s.Sum)
	edge.squares += float64(s.Squares)
	d.along += float64(relative * s.Gradient)
	d.squares += float64(s.Gradient * s.Gradient)
}

func (d *drift) add(more drift) {
	for i, edge := range more.edges {
		d.edges[i].sum += edge.sum
		d.edges[i].squares += edge.squares
	}
	d.along += more.along
	d.squares += more.squares
}

// shift estimates how far the result has moved, or is 0 if that is not significant.
func (d *drift) shift(inflation float64) float64 {
	falling, rising := d.edges[0], d.edges[1]
	a, b := falling.sum/math.Sqrt(inflation*falling.squares), rising.sum/math.Sqrt(inflation*rising.squares)
	shift := -2 * d.along / d.squares
	// Two z of one sign over t/√2 are no likelier than one over t.
	if a*b > 0 && a*shift < 0 && min(math.Abs(a), math.Abs(b)) > limitFor(2, 1)/math.Sqrt2 && math.Abs(shift) > minShift {
		return shift
	}
	return 0
}

// findShift reports a shift of the whole picture, however small a part of a pixel it is.
func (j *judge) findShift() {
	var shift [2]float64
	for axis := range shift {
		var total drift
		for i := range j.bands {
			total.add(j.bands[i].drift[axis])
		}
		shift[axis] = total.shift(j.inflation)
	}
	// A fault in one object moves some edges too, and is better told by the other findings.
	if size := math.Hypot(shift[0], shift[1]); size > 0 && len(j.findings) == 0 || size > 0.15 {
		j.say(verdict.Shifted, image.Rectangle{}, "edges in the result have moved %s, by roughly (%.2g,%.2g) pixels",
			direction(shift[0], shift[1]), shift[0], shift[1])
	}
}

func direction(x, y float64) string {
	horizontal, vertical := "right", "down"
	if x < 0 {
		horizontal = "left"
	}
	if y < 0 {
		vertical = "up"
	}
	switch {
	case y == 0:
		return horizontal
	case x == 0:
		return vertical
	default:
		return horizontal + " and " + vertical
	}
}
