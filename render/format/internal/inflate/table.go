package inflate

import "encoding/binary"

// The generator repeats these.
const (
	stepBits     = 11
	distanceBits = 10
	// The table loop runs while this many bytes of output and of input remain.
	// A long match must end before the margin, because its copy overshoots by up to 32 bytes.
	outMargin = 48
	inMargin  = 32
)

// A step is all that the next stepBits bits decide: up to four literals, then perhaps a match's length.
//
//	byte 0     bits used
//	byte 1     number of literals
//	bytes 2-3  match length, or 0
//	bytes 4-7  the literals
type step uint64

// rare is the step for bits that do not settle even one symbol, or that end the block.
const rare step = 0xffff << 16

func (s step) bits() int     { return int(uint8(s)) }
func (s step) literals() int { return int(uint8(s >> 8)) }
func (s step) length() int   { return int(uint16(s >> 16)) }

// A reach decodes a distance. It is 0 where distanceBits bits do not settle one.
//
//	byte 0     bits used, with the extra ones
//	byte 1     bits of the code alone
//	bytes 2-3  least distance
type reach uint32

type tables struct {
	// steps[1<<w:2<<w] is the table for w bits. The narrow ones serve to build
	// the widest, and hold 0 where it would hold rare.
	steps [2 << stepBits]step
	// The second half of reaches stays 0, for steps that have no match.
	reaches             [2 << distanceBits]reach
	literals, distances code
	// fewMatches says that a branch on "no match" will mostly be guessed right.
	fewMatches bool
	fixed      bool // the tables hold the fixed codes
}

func (t *tables) build(literals, distances []uint8) bool {
	if !t.literals.build(literals) || !t.distances.build(distances) {
		return false
	}
	shortest, share := maxCodeBits, 0
	for symbol, n := range literals {
		switch {
		case n == 0:
		case symbol < endOfBlock:
			shortest = min(shortest, int(n))
		default:
			share += 1 << maxCodeBits >> n
		}
	}
	t.fewMatches = share < 1<<maxCodeBits/10
	for width := 1; width <= stepBits-shortest; width++ {
		t.buildSteps(width, 0)
	}
	t.buildSteps(stepBits, rare)
	t.buildReaches()
	return true
}

// buildSteps fills the table for width bits. A literal goes before every step of a narrower table.
func (t *tables) buildSteps(width int, unsettled step) {
	table, c := t.steps[1<<width:2<<width], &t.literals
	table[0] = unsettled
	for n := 1; n <= width; n++ {
		copy(table[1<<(n-1):], table[:1<<(n-1)])
	}
	for n := 1; n <= width; n++ {
		for i, symbol := range c.ofLength(n) {
			switch at := c.pattern(n, i); {
			case symbol < endOfBlock:
				t.placeLiteral(table[at:], n, width-n, step(symbol))
			case symbol > endOfBlock && symbol < literalSymbols:
				base, extra := lengthOf(int(symbol))
				for more := 0; n+extra <= width && at < len(table); more, at = more+1, at+1<<n {
					table[at] = step(n+extra) | step(base+more&(1<<extra-1))<<16
				}
			}
		}
	}
}

func (t *tables) placeLiteral(table []step, n, rest int, literal step) {
	head := literal<<32 | 1<<8 | step(n)
	for i, tail := range t.steps[1<<rest : 2<<rest] {
		for width := rest - 1; tail.literals() == 4; width-- {
			tail = t.steps[1<<width+i&(1<<width-1)]
		}
		table[i<<(n&15)] = head + tail&0xffffffff + tail>>32<<40
	}
}

func (t *tables) buildReaches() {
	c := &t.distances
	t.reaches[0] = 0
	for n := 1; n <= distanceBits; n++ {
		copy(t.reaches[1<<(n-1):], t.reaches[:1<<(n-1)])
		for i, symbol := range c.ofLength(n) {
			if symbol < distanceSymbols {
				base, extra := distanceOf(int(symbol))
				t.reaches[c.pattern(n, i)] = reach(base<<16 | n<<8 | (n + extra))
			}
		}
	}
}

// runPlain takes steps until one is rare or wrong, or a margin is reached. It
// returns how far out is filled, which is short of its end, and may spoil what lies beyond.
func (d *Decoder) runPlain(out []byte, n int) int {
	le, src, bit := binary.LittleEndian, d.src, d.bit
	for n+outMargin < len(out) && bit>>3+inMargin < len(src) {
		input := le.Uint64(src[bit>>3:]) >> (bit & 7)
		s := d.steps[1<<stepBits+input&(1<<stepBits-1)]
		le.PutUint32(out[n:], uint32(s>>32))
		if s.length() == 0 {
			n, bit = n+s.literals(), bit+s.bits()
			continue
		}
		input >>= s & 63
		r := d.reaches[input&(1<<distanceBits-1)]
		distance := int(r>>16) + int(input&(1<<(r&63)-1)>>(r>>8&63))
		if s == rare || r == 0 || distance > n+s.literals() || n+s.length()+outMargin > len(out) {
			break
		}
		n, bit = n+s.literals(), bit+s.bits()+int(uint8(r))
		if s.length() <= min(distance, 16) {
			*(*[16]byte)(out[n:]) = [16]byte(out[n-distance:])
		} else {
			copyMatch(out, n, s.length(), distance)
		}
		n += s.length()
	}
	d.bit = bit
	return n
}
