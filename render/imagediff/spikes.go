package imagediff

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/raydiff/raydiff/render/imagediff/block"
	"github.com/raydiff/raydiff/render/picture"
	"github.com/raydiff/raydiff/render/verdict"
)

// spike is a pixel of one image that lies far outside what the other holds around it.
type spike struct {
	at      image.Point
	side    side
	channel int
	above   bool
	// height is how far outside, in units of the spread of the values around.
	height float32
	// change is the magnitude of the relative difference.
	change float32
	absurd bool
}

const (
	// spikesPerBlock bounds the work on a block that is wholly different.
	spikesPerBlock = 256
	// spikeHeight is about ten standard deviations, if the noise is normal.
	spikeHeight = 3
	// absurd is how many times brighter than its surroundings no firefly is.
	absurd = 1e6
	// storm is how many fireflies, each four times as high as any in the other image, are more than chance.
	storm = 10
	// earshot is how far from a spike noise is looked for, in pixels.
	earshot = 12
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
			if v < around.low/10 && s.layer.Nature == Colour { // light cannot fall further than to nothing
				spread = min(spread, beyond/(2*spikeHeight))
			}
		}
		if beyond > 0 {
			level := max(abs(around.high), abs(around.low))
			spikes = append(spikes, spike{
				at: w.rect.Min.Add(image.Pt(x, y)), side: self, channel: channel, above: above, change: largest,
				height: beyond / (spread + rounding(e.precision, around.mean, around.mean) + 1e-30),
				absurd: level > 0 && abs(v) > absurd*(level+e.precision.Floor),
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

// findSpikes reports single pixels. One pixel is never significant, so these
// tests ask instead whether noise does anything like it, nearby or in the other image.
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
		// Equal heights go by place, which favours neither image.
		slices.SortStableFunc(all, func(a, b spike) int {
			return cmp.Or(cmp.Compare(b.height, a.height), a.at.Y-b.at.Y, a.at.X-b.at.X)
		})
		wrong := j.wrongSpikes(all)
		if wrong == nil && !j.uneven {
			wrong = j.lopsided(all)
		}
		if wrong != nil {
			j.reportPixels(wrong, "far outside the grain around")
			return
		}
	}
}

// wrongSpikes takes spikes of one direction, the highest first.
func (j *judge) wrongSpikes(all []spike) []image.Point {
	// By side: the largest change of any spike, and of one in a smooth place.
	var largest, largestSmooth [2]float32
	for i, s := range all {
		largest[s.side] = max(largest[s.side], s.change)
		if i < 4*examined && s.change > largestSmooth[s.side] && !j.patchAt(s.side.other(), s.at).texture(j.precision).grainy() {
			largestSmooth[s.side] = s.change
		}
	}
	var wrong []image.Point
	for i, s := range first(all, 4096) {
		_, filled := j.fillAt(s.at)
		other := s.side.other()
		if filled || s.absurd || s.height > spikeHeight && (i < examined || wrong != nil) && j.cannotBeNoise(s, largest[other], largestSmooth[other]) {
			wrong = append(wrong, s.at)
		}
	}
	return wrong
}

// cannotBeNoise weighs a spike against the other image's largest, anywhere and in smooth places.
func (j *judge) cannotBeNoise(s spike, largest, largestSmooth float32) bool {
	noise := j.noiseAround(s, true)
	quiet := noise < 0.01 && noise < s.change/16
	switch {
	case j.uneven: // the other image cannot show what chance does, so only the plainest cases count
		return quiet && s.change > 0.25 && j.isAlone(s) || !s.above && s.change > 0.9 && j.stops(noise) < 0.4 && j.typicalNoise() < 0.03
	case quiet && s.change > 2*largestSmooth:
		return true
	case s.above && j.layer.Nature == Colour: // one sample can add any amount of light, but take away only its share
		return false
	default:
		return j.stops(s.change) > 3*j.stops(noise) && s.change > 2*largest
	}
}

// stops is how many times light is halved or doubled by a relative difference.
// It ends at 2.5: with few samples, black is no rarer than that.
func (j *judge) stops(change float32) float64 {
	stops := math.Log2(float64(1+change) / float64(max(1-change, 0.01)))
	if j.layer.Transfer == picture.SRGB {
		stops *= 2.2
	}
	return min(stops, 2.5)
}

// noiseAround is the largest sign of noise within earshot of a spike, as a
// relative difference: a pixel of the other image that stands out from its
// neighbours in the spike's direction or, if mirrored, a change the other way.
func (j *judge) noiseAround(s spike, mirrored bool) float32 {
	r := pixelRect(s.at).Inset(-earshot).Intersect(j.pair.Bounds())
	channel := &j.layer.Channels[s.channel]
	var own, other [2*earshot + 1][2*earshot + 1]float32
	for y := range r.Dy() {
		channel.plane(s.side).Row(own[y][:r.Dx()], r.Min.X, r.Min.Y+y)
		channel.plane(s.side.other()).Row(other[y][:r.Dx()], r.Min.X, r.Min.Y+y)
	}
	var noise float32
	take := func(from, to float32) {
		if !s.above {
			from, to = to, from
		}
		if change := relative(j.precision, from, to); change > noise && abs(to-from) > rounding(j.precision, from, to) {
			noise = change
		}
	}
	for at := range pointsOf(image.Rectangle{Max: r.Size()}) {
		x, y := at.X, at.Y
		if j.pair.Ignored(r.Min.X+x, r.Min.Y+y) {
			continue
		}
		if mirrored {
			take(own[y][x], other[y][x])
		}
		if x > 0 && y > 0 && x+1 < r.Dx() && y+1 < r.Dy() {
			up, down := &other[y-1], &other[y+1]
			neighbours := []float32{up[x-1], up[x], up[x+1], other[y][x-1], other[y][x+1], down[x-1], down[x], down[x+1]}
			if s.above {
				take(slices.Max(neighbours), other[y][x])
			} else {
				take(slices.Min(neighbours), other[y][x])
			}
		}
	}
	return noise
}

// typicalNoise is the mean magnitude of the relative differences in the median changed tile.
func (j *judge) typicalNoise() float32 {
	if j.noise == 0 {
		var sizes []float32
		for _, i := range evenly(j.changedTiles(), 1024) {
			sizes = append(sizes, j.tiles[i].magnitude/tileArea)
		}
		j.noise = median(sizes)
	}
	return j.noise
}

// isAlone reports whether next to nothing else changed within earshot of a spike.
func (j *judge) isAlone(s spike) bool {
	others := 0
	for x, y := range j.changed.within(pixelRect(s.at).Inset(-earshot).Intersect(j.pair.Bounds())) {
		if _, change := j.changeAt(image.Pt(x, y)); abs(change) > 0.005 {
			others++
		}
	}
	return others <= 4
}

// lopsided returns the highest spikes, if far more of them are in one image than a toss-up would put there.
func (j *judge) lopsided(all []spike) []image.Point {
	if leaders := j.leaders(all); float64(len(leaders)) >= storm*j.footprint() {
		return leaders
	}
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

// leaders are the highest spikes, as far as they are of one image and tower over the other's.
func (j *judge) leaders(all []spike) []image.Point {
	bar := float32(spikeHeight)
	if i := slices.IndexFunc(all, func(s spike) bool { return s.side != all[0].side }); i >= 0 {
		bar = max(bar, 4*all[i].height)
	}
	var points []image.Point
	for _, s := range all {
		if s.height > bar {
			points = append(points, s.at)
		}
	}
	return points
}

// isLopsided reports whether one count is both significantly and much larger than another.
func (j *judge) isLopsided(more, fewer float64) bool {
	return more > 2*fewer && more-fewer > limitFor(1, 1)*math.Sqrt(j.footprint()*(more+fewer))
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
		if math.Abs(channel.Got.At(x, y)-channel.Ref.At(x, y)) > 0.6*(high-low) && !j.patchAt(refSide, at).texture(j.precision).nearGrain() &&
			j.noiseAround(spike{at: at, side: gotSide, channel: c, above: true}, false) < abs(change)/3 {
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
