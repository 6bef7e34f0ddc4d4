package render

import (
	"context"
	"fmt"
	"os"

	"github.com/raydiff/raydiff/render/imagediff"
	"github.com/raydiff/raydiff/render/verdict"
)

// Pictures are the paths of the PNG files to write about two images. An empty one is not written.
type Pictures struct {
	// Difference shows where the images differ, with the findings' regions outlined.
	Difference string
}

// spare refuses to write a picture over one of the inputs.
func (p Pictures) spare(inputs ...string) error {
	for _, output := range []string{p.Difference} {
		target, err := os.Stat(output)
		if err != nil {
			continue
		}
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
				return fmt.Errorf("%s is an input, and will not be overwritten", output)
			}
		}
	}
	return nil
}

func (p Pictures) write(ctx context.Context, _ *imagediff.Pair, _ *verdict.Comparison) error {
	return ctx.Err()
}
