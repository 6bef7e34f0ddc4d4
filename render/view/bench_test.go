package view

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/raydiff/raydiff/render/picture"
)

func grainy(width, height int, seed uint64) *picture.Image {
	random := rand.NewPCG(seed, 0)
	return floats(width, height, func(x, y, c int) float32 {
		return float32((x+y*(c+1))%1000)/900 + float32(random.Uint64()>>40)*0x1p-28
	}, "R", "G", "B")
}

// BenchmarkPaint draws a 1920x1080 view of an 8K float pair whose maps exist. The goal is 16 ms on two cores.
func BenchmarkPaint(b *testing.B) {
	s := sceneOf(b, grainy(7680, 4320, 1), grainy(7680, 4320, 2))
	ref, got := s.Ref.Toned(Tone{}), s.Got.Toned(Tone{})
	stored := make([]float32, 7680*4320)
	for y := range 4320 {
		s.Pair.Got.Channels[0].Row(stored[y*7680:][:7680], 0, y)
	}
	errors := NewMap(got.Size(), stored)
	dst := image.NewRGBA(image.Rect(0, 0, 1920, 1080))
	for _, mode := range []struct {
		name string
		Painter
	}{
		{"picture", got},
		{"wipe", Wipe(ref, got, 0.5)},
		{"absolute", s.Difference.Coloured(Heat, 0.05)},
		{"signed", s.Difference.Coloured(Diverging, 0.05)},
		{"flip", errors.Coloured(Heat, 1)},
		{"highlight", s.Difference.HighlightedOver(0, got)},
		{"significance", errors.Beyond(0.5, Diverging, 1, got)},
	} {
		for _, scale := range []float64{0.25, 0.36, 0.71, 1, 1.3, 8} {
			b.Run(fmt.Sprintf("%s/%g", mode.name, scale), func(b *testing.B) {
				v := Viewport{3840, 2160, scale}
				mode.Paint(dst, v)
				for b.Loop() {
					mode.Paint(dst, v)
				}
			})
		}
	}
}

func BenchmarkMarked(b *testing.B) {
	s := sceneOf(b, grainy(3840, 2160, 1), grainy(3840, 2160, 2))
	for b.Loop() {
		NewScene(s.Pair, 0, AllChannels).Marked(nil)
	}
}
