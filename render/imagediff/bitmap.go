package imagediff

import (
	"encoding/binary"
	"image"
	"iter"
	"math/bits"

	"github.com/raydiff/raydiff/render/imagediff/block"
)

// bitmap is a set of pixels. It covers whole blocks, and goroutines may fill
// different rows at once.
type bitmap struct {
	words  []uint64
	stride int // words in a row
}

func newBitmap(width, height int) *bitmap {
	stride := ceilDiv(width, block.Width) * block.Width / 64
	return &bitmap{make([]uint64, stride*ceilDiv(height, block.Height)*block.Height), stride}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (b *bitmap) set(x, y int) { b.words[y*b.stride+x>>6] |= 1 << (x & 63) }

// has is false throughout a nil bitmap.
func (b *bitmap) has(x, y int) bool { return b != nil && b.words[y*b.stride+x>>6]>>(x&63)&1 != 0 }

func (b *bitmap) count() int {
	if b == nil {
		return 0
	}
	n := 0
	for _, w := range b.words {
		n += bits.OnesCount64(w)
	}
	return n
}

// within yields the pixels in a rectangle of the image, row by row.
func (b *bitmap) within(r image.Rectangle) iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		for y := r.Min.Y; b != nil && y < r.Max.Y; y++ {
			for i := r.Min.X >> 6; i<<6 < r.Max.X; i++ {
				for w := b.words[y*b.stride+i]; w != 0; w &= w - 1 {
					if x := i<<6 + bits.TrailingZeros64(w); x >= r.Min.X && x < r.Max.X && !yield(x, y) {
						return
					}
				}
			}
		}
	}
}

// add takes in the mask of the block that covers r. Zero words are not
// written, so that the pages of a sparse bitmap are never touched.
func (b *bitmap) add(r image.Rectangle, m *block.Mask) {
	for y := range r.Dy() {
		row := b.words[(r.Min.Y+y)*b.stride+r.Min.X>>6:]
		for i := range ceilDiv(r.Dx(), 64) {
			if w := maskWord(m, r, i, y); w != 0 {
				row[i] |= w
			}
		}
	}
}

// maskWord is the ith 64 pixels in a row of the mask of the block that covers r.
func maskWord(m *block.Mask, r image.Rectangle, i, y int) uint64 {
	return binary.LittleEndian.Uint64(m[y][8*i:]) & (1<<min(r.Dx()-64*i, 64) - 1)
}

// neighbours calls fold for each word that has pixels, with the eight words
// that hold those pixels' neighbours, and returns the results as a bitmap.
func (b *bitmap) neighbours(centres *bitmap, fold func(centre uint64, around *[8]uint64) uint64) *bitmap {
	out := &bitmap{make([]uint64, len(b.words)), b.stride}
	var around [8]uint64
	for i, centre := range centres.words {
		if centre == 0 {
			continue
		}
		column := i % b.stride
		around[0], around[1], around[2] = b.shifted(i-b.stride, column)
		around[3], _, around[4] = b.shifted(i, column)
		around[5], around[6], around[7] = b.shifted(i+b.stride, column)
		if w := fold(centre, &around); w != 0 {
			out.words[i] = w
		}
	}
	return out
}

// shifted returns word i, between its pixels' left and right neighbours.
func (b *bitmap) shifted(i, column int) (left, centre, right uint64) {
	if i < 0 || i >= len(b.words) {
		return 0, 0, 0
	}
	centre = b.words[i]
	left, right = centre<<1, centre>>1
	if column > 0 {
		left |= b.words[i-1] >> 63
	}
	if column+1 < b.stride {
		right |= b.words[i+1] << 63
	}
	return left, centre, right
}

// eroded keeps the pixels whose eight neighbours are all in the set.
func (b *bitmap) eroded() *bitmap {
	return b.neighbours(b, func(centre uint64, around *[8]uint64) uint64 {
		for _, w := range around {
			centre &= w
		}
		return centre
	})
}

// withoutSpecks drops the clusters of one or two pixels, and nothing else.
func (b *bitmap) withoutSpecks() *bitmap {
	joints := b.neighbours(b, func(centre uint64, around *[8]uint64) uint64 {
		var one, two uint64
		for _, w := range around {
			one, two = one|w, two|one&w
		}
		return centre & two
	})
	return joints.neighbours(b, func(centre uint64, around *[8]uint64) uint64 {
		var one uint64
		for _, w := range around {
			one |= w
		}
		return centre & one
	}).union(joints)
}

// union adds another set, which may be nil, to b, and returns b.
func (b *bitmap) union(other *bitmap) *bitmap {
	if other != nil {
		for i, w := range other.words {
			if w != 0 {
				b.words[i] |= w
			}
		}
	}
	return b
}
