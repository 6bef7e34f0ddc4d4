package view

import (
	"slices"

	"github.com/raydiff/raydiff/render/imagediff"
	"github.com/raydiff/raydiff/render/verdict"
)

// AllChannels chooses a layer whole.
const AllChannels = -1

// Scene is one layer of a pair of images, or one channel of it, ready to be
// drawn. It reads the pair's storage, which must stay open.
type Scene struct {
	Pair *imagediff.Pair
	// Layer is the place in Pair.Layers, and Channels are those of it that are shown.
	Layer    int
	Channels []imagediff.Channel
	Ref, Got *Picture
	// Difference is result minus reference, in the channel where they are furthest apart.
	Difference *Map
}

// NewScene takes next to no time: the work is done when a level of zoom is first drawn.
func NewScene(p *imagediff.Pair, layer, channel int) *Scene {
	l := p.Layers[layer]
	if channel != AllChannels {
		l.Channels = l.Channels[channel : channel+1]
	}
	s := &Scene{
		Pair: p, Layer: layer, Channels: l.Channels,
		Ref:        newPicture(p.Ref, l, func(c imagediff.Channel) imagediff.Plane { return c.Ref }),
		Got:        newPicture(p.Got, l, func(c imagediff.Channel) imagediff.Plane { return c.Got }),
		Difference: differenceMap(p.Bounds().Size(), l.Channels),
	}
	s.Got.fitted = s.Ref.fitted
	return s
}

// LayerOf returns the layer that the first finding with a channel is about, or else the main one.
func LayerOf(p *imagediff.Pair, findings ...verdict.Finding) int {
	for _, f := range findings {
		for i, l := range p.Layers {
			if l.Name == f.Channel || slices.ContainsFunc(l.Channels, func(c imagediff.Channel) bool { return c.Name == f.Channel }) {
				return i
			}
		}
		if f.Channel == "" && f.Region != nil {
			break
		}
	}
	return 0
}
