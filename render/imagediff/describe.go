package imagediff

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raydiff/raydiff/render/imagediff/block"
	"github.com/raydiff/raydiff/render/picture"
	"github.com/raydiff/raydiff/render/poison"
	"github.com/raydiff/raydiff/render/verdict"
)

// finding names the layer in the message, unless it is the picture itself.
func (p *Pair) finding(l *Layer, kind verdict.Kind, region image.Rectangle, message string) verdict.Finding {
	f := verdict.Finding{Kind: kind, Message: message, Channel: l.Channels[0].Name}
	if l.Nature != Colour || l != &p.Layers[0] {
		f.Message = "in " + l.Name + ", " + message
	}
	if !region.Empty() {
		rect := verdict.RectOf(region)
		f.Region = &rect
	}
	return f
}

func point(at image.Point) string { return fmt.Sprintf("(%d,%d)", at.X, at.Y) }

func (s sample) String() string { return point(s.at) + " " + s.channel.Name }

// number gives two or three digits, without an exponent.
func number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 10:
		return strconv.FormatFloat(v, 'f', 0, 64)
	case size >= 1:
		return strconv.FormatFloat(v, 'f', 1, 64)
	default:
		return strconv.FormatFloat(v, 'f', 2, 64)
	}
}

// counted words a count: "1 pixel", "3 pixels".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (j *judge) regionName(r image.Rectangle) string {
	switch {
	case 10*area(r) >= 9*area(j.pair.Bounds()):
		return "the whole frame"
	case r.Dy() == 1 && r.Dx() > 1:
		return fmt.Sprintf("row %d from x=%d to %d", r.Min.Y, r.Min.X, r.Max.X-1)
	case r.Dx() == 1 && r.Dy() > 1:
		return fmt.Sprintf("column %d from y=%d to %d", r.Min.X, r.Min.Y, r.Max.Y-1)
	default:
		return "the region " + place(r)
	}
}

func (j *judge) describeColour(s side, at image.Point) string {
	var parts []string
	for i := range j.layer.Channels {
		parts = append(parts, valueText(j.layer.Channels[i].plane(s), at, 4))
	}
	if len(parts) == 1 {
		return valueText(j.layer.Channels[0].plane(s), at, 7)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// valueText gives an integer format's own numbers, and others to so many digits.
func valueText(p Plane, at image.Point, digits int) string {
	if !p.Stored.Type.IsFloat() && !p.converted() {
		return strconv.FormatUint(p.Stored.Bits(at.X, at.Y), 10)
	}
	return strconv.FormatFloat(p.At(at.X, at.Y), 'g', digits, 64)
}

// describedPixels is how many pixels of a region go into the figure that describes it.
const describedPixels = 1 << 16

// describeMeans words how a region's means differ: "is 4.1% darker".
func (j *judge) describeMeans(r image.Rectangle) string {
	return j.describePoints(spread(r, describedPixels))
}

func (j *judge) describePoints(points []image.Point) string {
	channels := j.layer.Channels
	ref, got, n := make([]float64, len(channels)), make([]float64, len(channels)), 0.0
	for _, at := range points {
		a, b := j.layer.colourAt(refSide, at), j.layer.colourAt(gotSide, at)
		if j.pair.Ignored(at.X, at.Y) || !finite(float64(a[0]+a[1]+a[2]+b[0]+b[1]+b[2])) {
			continue
		}
		for c := range channels {
			ref[c], got[c] = ref[c]+float64(a[c]), got[c]+float64(b[c])
		}
		n++
	}
	var parts []string
	for c := range channels {
		ref[c], got[c] = ref[c]/max(n, 1), got[c]/max(n, 1)
		if j.layer.Transfer == picture.SRGB { // percentages are of light
			ref[c], got[c] = picture.SRGBToLinear(ref[c]), picture.SRGBToLinear(got[c])
		}
		_, suffix := splitName(channels[c].Name)
		parts = append(parts, fmt.Sprintf("%s %.4g in place of %.4g", suffix, got[c], ref[c]))
	}
	if j.layer.Nature != Colour || slices.Min(ref) <= 0 || slices.Min(got) < 0 {
		return "averages " + strings.Join(parts, ", ")
	}
	return describeLight(channels, ref, got)
}

func describeLight(channels []Channel, ref, got []float64) string {
	var changes []float64
	var parts []string
	var refSum, gotSum float64
	for c := range channels {
		changes = append(changes, 100*(got[c]/ref[c]-1))
		_, suffix := splitName(channels[c].Name)
		parts = append(parts, fmt.Sprintf("%s %s%s%%", suffix, map[bool]string{true: "+"}[changes[c] > 0], number(changes[c])))
		refSum, gotSum = refSum+ref[c], gotSum+got[c]
	}
	low, high, change := slices.Min(changes), slices.Max(changes), 100*(gotSum/refSum-1)
	switch {
	case max(high, -low) < 100*minBias/2:
		return "is as bright on average, but its pixels lean one way"
	case high-low > 0.6*max(high, -low):
		return "is off colour: " + strings.Join(parts, ", ")
	case change >= 100:
		return "is " + number(gotSum/refSum) + " times as bright"
	case change > 0:
		return "is " + number(change) + "% brighter"
	default:
		return "is " + number(-change) + "% darker"
	}
}

// refine moves each side of a region of whole tiles to the pixel where its bias ends.
func (j *judge) refine(r image.Rectangle) image.Rectangle {
	for range 2 {
		lean := j.meanScore(r, 1024)
		for side := range 4 {
			r = j.refineSide(r, side, lean)
		}
	}
	return r
}

// refineSide takes in lines for as long as they lean, on the whole, half as much as the region.
func (j *judge) refineSide(r image.Rectangle, side int, lean [3]float64) image.Rectangle {
	outwards := side/2*2 - 1
	length := [2]int{r.Dx(), r.Dy()}[side%2]
	reach := block.Tile
	if length >= block.Strip && min(r.Dx(), r.Dy()) < block.Tile {
		reach = block.Strip
	}
	next := r
	*edge(&next, side) -= outwards * min(reach, length)
	best, sum, most := r, 0.0, 0.0
	if !next.Empty() {
		best = next
	}
	for range min(reach, length) + reach {
		line := next
		*edge(&line, (side+2)%4) = *edge(&next, side)
		*edge(&next, side) += outwards
		*edge(&line, side) += outwards
		if !line.In(j.pair.Bounds()) {
			break
		}
		for c, score := range j.meanScore(line, 64) {
			sum += lean[c] * (score - lean[c]/2)
		}
		if sum > most {
			best, most = next, sum
		}
	}
	return best
}

// meanScore is each channel's mean signed root of relative difference, over at most n pixels.
func (j *judge) meanScore(r image.Rectangle, n int) (mean [3]float64) {
	points := spread(r, n)
	for _, at := range points {
		if !j.changed.has(at.X, at.Y) {
			continue
		}
		ref, got := j.layer.colourAt(refSide, at), j.layer.colourAt(gotSide, at)
		for c := range mean {
			if s := float64(relative(j.precision, ref[c], got[c])); finite(s) {
				mean[c] += math.Copysign(math.Sqrt(math.Abs(s)), s) / float64(len(points))
			}
		}
	}
	return mean
}

// fillAt finds the fill pattern that a pixel of the result holds and the reference does not.
func (j *judge) fillAt(at image.Point) (poison.Pattern, bool) {
	for i := range j.layer.Channels {
		if pattern, ok := j.layer.Channels[i].fillAt(at); ok {
			return pattern, true
		}
	}
	return poison.Pattern{}, false
}

// fillAt looks only at samples of 32 bits and more: narrower ones match by chance.
func (c *Channel) fillAt(at image.Point) (poison.Pattern, bool) {
	stored := c.Got.Stored
	bits := stored.Bits(at.X, at.Y)
	switch {
	case bits == c.Ref.Stored.Bits(at.X, at.Y):
		return poison.Pattern{}, false
	case stored.Type == picture.Float32:
		return poison.Match32(uint32(bits))
	case stored.Type == picture.Float64:
		return poison.Match64(bits)
	case stored.Type == picture.Uint32:
		return poison.MatchInteger(bits)
	default:
		return poison.Pattern{}, false
	}
}

// narrowFillAt is fillAt for a solid block of 8- or 16-bit samples, all of whose bytes are alike.
func (j *judge) narrowFillAt(at image.Point) (poison.Pattern, bool) {
	var word uint32
	for i, c := range j.layer.Channels {
		stored := c.Got.Stored
		repeated := uint32(stored.Bits(at.X, at.Y)) * [...]uint32{1: 0x01010101, 2: 0x00010001, 8: 0}[stored.Type.Size()]
		if i > 0 && repeated != word {
			return poison.Pattern{}, false
		}
		word = repeated
	}
	if word == 0xFFFFFFFF || word == 0x80808080 { // white and grey
		return poison.Pattern{}, false
	}
	return poison.Match32(word)
}

// reportFill reports a region in which the result holds the value that it has at one pixel.
func (j *judge) reportFill(r image.Rectangle, at image.Point, rectangular bool) {
	name := "a patch in " + place(r)
	switch {
	case rectangular && r == j.pair.Bounds():
		name = "the whole frame"
	case rectangular:
		width := strconv.Itoa(r.Dx())
		article := "a"
		if width[0] == '8' || width == "11" || width == "18" {
			article = "an"
		}
		name = fmt.Sprintf("%s %dx%d block at %s", article, r.Dx(), r.Dy(), point(r.Min))
	}
	pattern, filled := j.fillAt(at)
	if !filled && rectangular {
		pattern, filled = j.narrowFillAt(at)
	}
	black := j.layer.colourAt(gotSide, at) == colour{}
	switch {
	case filled:
		j.report(verdict.Poison, r, "%s holds the fill pattern %s", name, pattern)
	case black && rectangular:
		j.report(verdict.Unwritten, r, "%s is unwritten: all zero", name)
	case black:
		j.report(verdict.Unwritten, r, "%s is all zero: unwritten, or rendered black", name)
	default:
		j.report(verdict.Outlier, r, "%s is one solid value, %s", name, j.describeColour(gotSide, at))
	}
}
