package imagediff

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/raydiff/raydiff/render/imagediff/block"
	"github.com/raydiff/raydiff/render/verdict"
)

// spike is a pixel of one image that lies far outside what the other holds around it.
type spike struct {
	at    image.Point
	side  side
	above bool
	// height is how far outside, in units of the spread of the values around.
	height float32
	// times is the pixel's magnitude over the largest around.
	times float32
}

const (
	// spikesPerBlock bounds the work on a block that is wholly different.
	spikesPerBlock = 256
	// spikeHeight is about ten standard deviations, if the noise is normal.
	spikeHeight = 3
	// spikeLead is how many times higher a spike must be than the other image's highest.
	spikeLead = 4
	// absurd is how many times brighter than its surroundings no firefly is.
	absurd = 1e6
	// storm is how many fireflies that lead by spikeLead are more than chance.
	storm = 8
)

func (s *scan) appendSpikes(spikes []spike, w *workspace, self side) []spike {
	limit := len(spikes) + spikesPerBlock
	for y := range w.rect.Dy() {
		for i := range ceilDiv(w.rect.Dx(), 64) {
			for word := maskWord(&w.escapes.Far, w.rect, i, y); word != 0 && len(spikes) < limit; word &= word - 1 {
				spikes = s.appendSpike(spikes, w, self, 64*i+bits.TrailingZeros64(word), y)
			}
		}
	}
	return spikes
}

// appendSpike measures the pixel's channels that rose most and fell most.
func (s *scan) appendSpike(spikes []spike, w *workspace, self side, x, y int) []spike {
	e, i := s.evidence, block.Index(x, y)
	for _, above := range []bool{true, false} {
		channel, largest := -1, float32(block.FarLevel/2.1)
		for c := range s.layer.Channels {
			change := relative(e.precision, w.planes[self.other()][c][i], w.planes[self][c][i])
			if !above {
				change = -change
			}
			if change > largest {
				channel, largest = c, change
			}
		}
		if channel < 0 {
			continue
		}
		around := surroundings(w.planes[self.other()][channel], x, y, -1)
		if e.uneven { // the other image says nothing of this one's noise
			around.widen(surroundings(w.planes[self][channel], x, y, 0))
		}
		v := w.planes[self][channel][i]
		beyond, spread := v-around.high, around.high-around.mean
		if !above {
			beyond, spread = around.low-v, around.mean-around.low
		}
		if beyond > 0 {
			spikes = append(spikes, spike{
				at: w.rect.Min.Add(image.Pt(x, y)), side: self, above: above,
				height: beyond / (spread + rounding(e.precision, around.mean, around.mean) + 1e-30),
				times:  abs(v) / (max(abs(around.high), abs(around.low)) + e.precision.Floor),
			})
		}
	}
	return spikes
}

type span struct{ low, mean, high float32 }

func (s *span) widen(t span) { s.low, s.high = min(s.low, t.low), max(s.high, t.high) }

// surroundings sums up the 9x9 values around (x, y), without those within hole of it.
func surroundings(p *block.Plane, x, y, hole int) span {
	const reach = block.HaloY
	s, n := span{math.MaxFloat32, 0, -math.MaxFloat32}, 0
	for dy := -reach; dy <= reach; dy++ {
		for dx, v := range p[block.Index(x-reach, y+dy):][:2*reach+1] {
			if hole == 0 && dy == 0 && dx == reach {
				continue
			}
			if v < s.low {
				s.low = v
			}
			if v > s.high {
				s.high = v
			}
			s.mean += v
			n++
		}
	}
	s.mean = min(max(s.mean/float32(n), s.low), s.high)
	return s
}

// findSpikes reports single pixels. A firefly is bright, in a grainy place, and
// the other image has fireflies too. So a spike fails only if it far outdoes
// the other image's highest, and is dark, in a smooth place, or one of a storm.
func (j *judge) findSpikes() {
	for _, above := range []bool{false, true} {
		var all []spike
		for i := range j.bands {
			for _, s := range j.bands[i].spikes {
				if s.above == above && !j.isExplained(pixelRect(s.at)) {
					all = append(all, s)
				}
			}
		}
		slices.SortStableFunc(all, func(a, b spike) int { return cmp.Compare(b.height, a.height) })
		if wrong := j.wrongSpikes(all); len(wrong) > 0 {
			j.reportPixels(wrong, "far outside the grain around")
			return
		}
	}
}

// wrongSpikes takes spikes of one direction, the highest first.
func (j *judge) wrongSpikes(all []spike) []image.Point {
	if len(all) == 0 {
		return nil
	}
	self, bar := all[0].side, float32(spikeHeight)
	if i := slices.IndexFunc(all, func(s spike) bool { return s.side != self }); i >= 0 && !j.uneven {
		bar = max(bar, spikeLead*all[i].height)
	}
	var leaders, wrong []image.Point
	for _, s := range first(all, 4096) {
		_, filled := j.fillAt(s.at)
		if s.side == self && s.height > bar {
			leaders = append(leaders, s.at)
		}
		if filled || s.side == self && s.height > bar && j.cannotBeNoise(s) {
			wrong = append(wrong, s.at)
		}
	}
	switch {
	case len(wrong) > 0 || j.uneven:
		return wrong
	case float64(len(leaders)) >= storm*j.inflation:
		return leaders
	default:
		return j.lopsided(all)
	}
}

func (j *judge) cannotBeNoise(s spike) bool {
	smooth := func(image side) bool { return !j.patchAt(image, s.at).texture(j.precision).nearGrain() }
	switch {
	case s.times > absurd:
		return true
	case j.uneven: // with no other image to show what chance does, only a large change in a smooth place counts
		_, change := j.changeAt(s.at)
		return abs(change) > 0.25 && s.height > 10*spikeHeight && smooth(refSide) && smooth(gotSide)
	case !s.above || j.layer.Nature != Colour:
		return true
	default:
		return smooth(s.side.other())
	}
}

// lopsided returns the highest spikes, if far more of them are in one image than a toss-up would put there.
func (j *judge) lopsided(all []spike) []image.Point {
	var counts [2]float64
	for n, s := range all {
		counts[s.side]++
		// Lengths that are powers of two make few enough tests.
		if (n+1)&n != 0 && n+1 < len(all) || !j.isLopsided(counts[s.side], counts[s.side.other()]) {
			continue
		}
		var points []image.Point
		for _, t := range all[:n+1] {
			if t.side == s.side {
				points = append(points, t.at)
			}
		}
		return points
	}
	return nil
}

// isLopsided reports whether one count is both significantly and much larger than another.
func (j *judge) isLopsided(more, fewer float64) bool {
	return more > 2*fewer && more-fewer > limitFor(1, 1)*math.Sqrt(j.inflation*(more+fewer))
}

// findDropouts reports pixels that are black in the result, if the reference has far fewer of its own.
func (j *judge) findDropouts() {
	var zeros [2]float64
	for i := range j.bands {
		zeros[refSide] += float64(j.bands[i].zeros[refSide])
		zeros[gotSide] += float64(j.bands[i].zeros[gotSide])
	}
	if j.uneven || j.layer.Nature != Colour || !j.isLopsided(zeros[gotSide], zeros[refSide]) {
		return
	}
	var black events
	before := len(j.singled)
	for x, y := range j.changed.within(j.pair.Bounds()) {
		at := image.Pt(x, y)
		if j.layer.Channels[0].Got.At(x, y) == 0 && j.layer.colourAt(gotSide, at) == (colour{}) && !j.isExplained(pixelRect(at)) {
			j.single(&black, at)
		}
	}
	if !j.isLopsided(float64(black.count), zeros[refSide]) {
		j.singled = j.singled[:before]
		return
	}
	j.say(verdict.Unwritten, black.bounds, "%d scattered pixels are black in the result only, first at %s", black.count, point(black.first.at))
}

// fewChanges is the most changed pixels that findStrays looks at one by one.
const fewChanges = 2048

// findStrays covers the pixels near an edge, which the edge's range hides from
// findSpikes. Where almost nothing changed, a pixel that changed by most of the
// contrast around it, with no grain near, was not moved by one of many samples.
func (j *judge) findStrays() {
	if n := j.changed.count(); j.uneven || n > fewChanges || n > max(area(j.pair.Bounds())/100, 8) {
		return
	}
	var wrong []image.Point
	for x, y := range j.changed.within(j.pair.Bounds()) {
		at := image.Pt(x, y)
		c, change := j.changeAt(at)
		if abs(change) < block.FarLevel/2 || j.isExplained(pixelRect(at)) {
			continue
		}
		channel := &j.layer.Channels[c]
		low, high := math.Inf(1), math.Inf(-1)
		for near := range pointsOf(pixelRect(at).Inset(-2).Intersect(j.pair.Bounds())) {
			low, high = min(low, channel.Ref.At(near.X, near.Y)), max(high, channel.Ref.At(near.X, near.Y))
		}
		if math.Abs(channel.Got.At(x, y)-channel.Ref.At(x, y)) > 0.6*(high-low) && !j.patchAt(refSide, at).texture(j.precision).nearGrain() {
			wrong = append(wrong, at)
		}
	}
	if len(wrong) > 0 {
		j.reportPixels(wrong, "where the reference has no grain")
	}
}

func pixelRect(at image.Point) image.Rectangle { return image.Rect(at.X, at.Y, at.X+1, at.Y+1) }

// reportPixels reports scattered pixels, of which the first is the most telling.
func (j *judge) reportPixels(points []image.Point, why string) {
	var all events
	for _, at := range points {
		j.single(&all, at)
	}
	all.first.at = points[0]
	j.reportEvents(all, why)
}

// mostSingled bounds the list of scattered pixels.
const mostSingled = 1 << 20

func (j *judge) single(e *events, at image.Point) {
	e.record(at.X, at.Y, nil)
	if len(j.singled) < mostSingled {
		j.singled = append(j.singled, at)
	}
}

func (j *judge) reportEvents(all events, why string) {
	at := all.first.at
	kind, value := verdict.Outlier, j.describeColour(gotSide, at)
	if pattern, filled := j.fillAt(at); filled {
		kind, value = verdict.Poison, "the fill pattern "+pattern.String()+","
	}
	if all.count == 1 {
		j.say(kind, all.bounds, "the pixel %s is %s in place of %s, %s", point(at), value, j.describeColour(refSide, at), why)
		return
	}
	j.say(kind, all.bounds, "%d pixels differ %s; %s is %s in place of %s", all.count, why, point(at), value, j.describeColour(refSide, at))
}
