package imagediff

import (
	"context"
	"image"
	"math"

	"github.com/raydiff/raydiff/render/imagediff/block"
)

// Significance returns, for each pixel of a layer and row by row, how the
// automatic verdict sees it. The sign is that of the change. The magnitude is
// 1 or more where a finding lies, and below that it is how near the pixel's
// surroundings come to significant bias.
func (p *Pair) Significance(ctx context.Context, l *Layer) ([]float32, error) {
	t := p.newTrial()
	s := &scan{pair: p, layer: l, ignored: t.ignored, differs: t.differs, evidence: p.newEvidence(l, false)}
	measured, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	values := make([]float32, area(p.Bounds()))
	j := judge{evidence: s.evidence, pair: p, layer: l}
	if l.Nature != ID {
		if err := j.decide(ctx, s); err != nil {
			return nil, err
		}
		j.paintBias(values)
	}
	// Ids, hits and misses, NaN and infinity are wrong wherever they differ.
	if l.Nature == ID || len(measured.hitFindings())+len(measured.nonFiniteFindings()) > 0 {
		for x, y := range t.differs.within(p.Bounds()) {
			if l.isOutright(x, y) {
				values[y*p.Width+x] = 2
			}
		}
	}
	return values, ctx.Err()
}

func (l *Layer) isOutright(x, y int) bool {
	for i := range l.Channels {
		c := &l.Channels[i]
		if l.Nature == ID || math.IsInf(c.Distance(Abs, x, y), 1) || l.Nature == Depth && IsMiss(c.Ref.At(x, y)) != IsMiss(c.Got.At(x, y)) {
			return true
		}
	}
	return false
}

func (j *judge) paintBias(values []float32) {
	const shown = 3 // tiles across the window
	var tables [3]table
	for c := range tables {
		f := j.scoreField(c)
		if j.uneven {
			f = j.plainField(c)
		}
		tables[c].fill(f.size, nil, f.cell)
	}
	limit := limitFor(len(j.tiles), 1) * math.Sqrt(j.inflation)
	levels := make([]float32, len(j.tiles))
	for at := range pointsOf(image.Rectangle{Max: j.grid()}) {
		window := pixelRect(at).Inset(-shown / 2).Intersect(image.Rectangle{Max: j.grid()})
		level := &levels[at.Y*j.across+at.X]
		for c := range tables {
			if sum, variance := tables[c].over(window); variance > 0 {
				z := float32(sum / math.Sqrt(variance) / limit)
				if c == 0 {
					*level = z
				} else if abs(z) > abs(*level) { // a hue lends its size, and brightness the sign
					*level = float32(math.Copysign(float64(z), float64(*level)))
				}
			}
		}
	}
	level := func(x, y int) float32 { return levels[y/block.Tile*j.across+x/block.Tile] }
	for x, y := range j.changed.within(j.pair.Bounds()) {
		values[y*j.pair.Width+x] = min(max(level(x, y), -0.99), 0.99)
	}
	for _, r := range j.explained {
		for x, y := range j.changed.within(r) {
			values[y*j.pair.Width+x] = float32(math.Copysign(float64(max(abs(level(x, y)), 1)), float64(level(x, y))))
		}
	}
	for _, at := range j.singled {
		_, change := j.changeAt(at)
		values[at.Y*j.pair.Width+at.X] = float32(math.Copysign(2, float64(change)))
	}
}
