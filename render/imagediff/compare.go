package imagediff

import (
	"context"
	"fmt"
	"math"

	"github.com/raydiff/raydiff/render/picture"
	"github.com/raydiff/raydiff/render/verdict"
)

// Compare judges got against ref under a rule that names no mask.
func Compare(ctx context.Context, ref, got *picture.Image, rule verdict.Rule) (verdict.Comparison, error) {
	p, err := NewPair(ref, got, rule, nil)
	if err != nil {
		return verdict.Comparison{}, err
	}
	return p.Compare(ctx)
}

// Compare judges the pair.
func (p *Pair) Compare(ctx context.Context) (verdict.Comparison, error) {
	c := verdict.Comparison{Verdict: verdict.Identical, Medium: verdict.Image, Notes: p.Notes,
		Rule: "automatic: no bias over the frame", Findings: append([]verdict.Finding{}, p.mismatch...)}
	c.Metrics = verdict.Metrics{Width: p.Width, Height: p.Height, Total: int64(p.Width * p.Height)}
	var sum, squares, level float64
	for y := range p.Height {
		for x := range p.Width {
			differs := false
			for _, l := range p.Layers {
				for _, ch := range l.Channels {
					d := ch.Got.At(x, y) - ch.Ref.At(x, y)
					sum, squares, level, differs = sum+d, squares+d*d, level+math.Abs(ch.Ref.At(x, y)), differs || d != 0
				}
			}
			if differs {
				c.Metrics.Differing++
				c.Verdict = verdict.Noise
			}
		}
	}
	if math.IsNaN(sum) || math.Abs(sum) > max(5*math.Sqrt(squares), 0.002*level) {
		c.Findings = append(c.Findings, verdict.Finding{Kind: verdict.Bias, Message: fmt.Sprintf("the frame is off by %.2g%%", 100*sum/level)})
	}
	if len(c.Findings) > 0 {
		c.Verdict = verdict.Different
	}
	return c, ctx.Err()
}
