package exr

import (
	"github.com/raydiff/raydiff/render/format/internal/decode"
	"github.com/raydiff/raydiff/render/format/internal/inflate"
	"github.com/raydiff/raydiff/render/picture"
)

func decodeZIP(b *block, packed []byte) error { return b.unzip(b.raw, packed) }

func (s *scratch) unzip(dst, packed []byte) error {
	deltas := decode.Resize(&s.bytes, len(dst))
	if err := inflate.Exact(deltas, packed); err != nil {
		return err
	}
	reassemble(dst, deltas)
	return nil
}

func decodeRLE(b *block, packed []byte) error {
	deltas := decode.Resize(&b.bytes, len(b.raw))
	if err := expandRuns(deltas, packed); err != nil {
		return err
	}
	reassemble(b.raw, deltas)
	return nil
}

// expandRuns fills dst exactly. A count n >= 0 repeats the next byte n+1 times; -n bytes follow any other as they are.
func expandRuns(dst, src []byte) error {
	for len(src) > 0 {
		count := int(int8(src[0]))
		stored, size := 1, count+1
		if count < 0 {
			stored, size = -count, -count
		}
		switch {
		case stored >= len(src):
			return errShort
		case size > len(dst):
			return errLong
		case count < 0:
			copy(dst, src[1:1+size])
		default:
			for i := range dst[:size] {
				dst[i] = src[1]
			}
		}
		dst, src = dst[size:], src[1+stored:]
	}
	if len(dst) > 0 {
		return errShort
	}
	return nil
}

// reassemble undoes what ZIP and RLE do before they compress: the even bytes
// are put before the odd ones, and each becomes 128 plus its difference from the one before.
func reassemble(dst, deltas []byte) {
	even, odd := deltas[:len(deltas)/2], deltas[len(deltas)/2:]
	last := [2]byte{128, 128 + sumDeltas(even)}
	done := weaveVector(dst, even, odd, &last)
	weavePlain(dst[2*done:], even[done:], odd[done:], &last)
}

func sumDeltasPlain(deltas []byte) (sum byte) {
	for _, d := range deltas {
		sum += d - 128
	}
	return sum
}

// weavePlain interleaves the running sums of even and odd, which start from and end in last.
func weavePlain(dst, even, odd []byte, last *[2]byte) {
	a, b := last[0], last[1]
	for i, d := range even {
		a, b = a+d-128, b+odd[i]-128
		le.PutUint16(dst[2*i:], uint16(a)|uint16(b)<<8)
	}
	*last = [2]byte{a, b}
}

// decodePXR24 reads rows of differences between samples, a plane for each of their bytes from the highest down. Floats lack the lowest.
func decodePXR24(b *block, packed []byte) error {
	planesOf := func(t picture.Type) int {
		if t == picture.Float32 {
			return 3
		}
		return t.Size()
	}
	size := 0
	for _, c := range b.channels {
		width, height := c.sizeIn(b.rect)
		size += width * height * planesOf(c.typ)
	}
	src := decode.Resize(&b.bytes, size)
	if err := inflate.Exact(src, packed); err != nil {
		return err
	}
	for l := range b.lines() {
		typ := b.channels[l.channel].typ
		n, sum := len(l.data)/typ.Size(), uint32(0)
		for x := range n {
			sum += uint32(src[x])<<24 | uint32(src[n+x])<<16
			switch typ {
			case picture.Half:
				le.PutUint16(l.data[2*x:], uint16(sum>>16))
				continue
			case picture.Uint32:
				sum += uint32(src[3*n+x])
			}
			sum += uint32(src[2*n+x]) << 8
			le.PutUint32(l.data[4*x:], sum)
		}
		src = src[n*planesOf(typ):]
	}
	return nil
}
