package exr

import (
	"errors"
	"math/bits"

	"github.com/raydiff/raydiff/render/format/internal/decode"
)

// decodePIZ undoes three steps: the 16-bit words that occur were numbered in order,
// each channel's numbers went through a wavelet transform, and all were Huffman coded.
func decodePIZ(b *block, packed []byte) error {
	values := (*[1 << 16]uint16)(decode.Resize(&b.values, 1<<16))
	count, packed, err := readValues(values, packed)
	if err != nil {
		return err
	}
	if len(packed) < 4 || int(le.Uint32(packed)) > len(packed)-4 {
		return errShort
	}
	words := decode.Resize(&b.words, len(b.raw)/2)
	if err := b.huffman.decode(words, packed[4:][:le.Uint32(packed)]); err != nil {
		return err
	}
	for i, rows := range b.planes() {
		if len(rows) == 0 {
			continue
		}
		w := wavelet{words: words, stride: len(rows[0]) / 2, height: len(rows), depth: b.channels[i].typ.Size() / 2, modular: count > 1<<14}
		w.invert()
		for _, row := range rows {
			lookUp(row, words[:w.stride], values)
			words = words[w.stride:]
		}
	}
	return nil
}

// readValues lists the words that a bitmap marks. Zero always counts.
func readValues(values *[1 << 16]uint16, packed []byte) (count int, rest []byte, err error) {
	if len(packed) < 4 {
		return 0, nil, errShort
	}
	first, last := int(le.Uint16(packed)), int(le.Uint16(packed[2:]))
	size := max(0, last-first+1)
	if last >= len(values)/8 || size > len(packed)-4 {
		return 0, nil, errors.New("compressed data is corrupt: bad PIZ bitmap")
	}
	clear(values[:])
	count = 1
	for i, marks := range packed[4:][:size] {
		for ; marks != 0; marks &= marks - 1 {
			if word := 8*(first+i) + bits.TrailingZeros8(marks); word != 0 {
				values[count] = uint16(word)
				count++
			}
		}
	}
	return count, packed[4+size:], nil
}

func lookUp(dst []byte, words []uint16, values *[1 << 16]uint16) {
	for ; len(words) >= 4 && len(dst) >= 8; dst, words = dst[8:], words[4:] {
		le.PutUint64(dst, uint64(values[words[0]])|uint64(values[words[1]])<<16|uint64(values[words[2]])<<32|uint64(values[words[3]])<<48)
	}
	for i, word := range words {
		le.PutUint16(dst[2*i:], values[word])
	}
}

// wavelet is one channel of a chunk after a Haar transform in place.
type wavelet struct {
	words          []uint16
	stride, height int // stride is a row's length in words
	// depth is the number of words in a sample. Each is transformed apart from the other.
	depth int
	// modular says that the words take more than 14 bits, so sums wrap around.
	modular bool
}

func (w *wavelet) invert() {
	smaller := min(w.stride/w.depth, w.height)
	for step := 1 << bits.Len(uint(smaller)) >> 2; step >= 1; step >>= 1 {
		gap, y := step*w.depth, 0
		for ; y+2*step <= w.height; y += 2 * step {
			top, bottom := w.row(y), w.row(y+step)
			done := w.squaresVector(top, bottom, gap)
			w.squaresPlain(top[done:], bottom[done:], gap)
		}
		if w.height&step != 0 {
			row := w.row(y)
			for x := 0; x+2*gap <= len(row); x += 2 * gap {
				for i := x; i < x+w.depth; i++ {
					row[i], row[i+gap] = w.pair(row[i], row[i+gap])
				}
			}
		}
	}
}

func (w *wavelet) row(y int) []uint16 { return w.words[y*w.stride:][:w.stride] }

// squaresPlain inverts one level in two rows, where a square's columns are gap words apart.
func (w *wavelet) squaresPlain(top, bottom []uint16, gap int) {
	x := 0
	for ; x+2*gap <= len(top); x += 2 * gap {
		for i := x; i < x+w.depth; i++ {
			a, c := w.pair(top[i], bottom[i])
			b, d := w.pair(top[i+gap], bottom[i+gap])
			top[i], top[i+gap] = w.pair(a, b)
			bottom[i], bottom[i+gap] = w.pair(c, d)
		}
	}
	for i := x; i < x+w.depth && x+gap <= len(top); i++ {
		top[i], bottom[i] = w.pair(top[i], bottom[i])
	}
}

// pair recovers two words from their mean and their difference.
func (w *wavelet) pair(mean, difference uint16) (a, b uint16) {
	if w.modular {
		b = mean - difference>>1
		return b + difference - 0x8000, b
	}
	b = mean - uint16(int16(difference)>>1)
	return b + difference, b
}
