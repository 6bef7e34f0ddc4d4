package inflate

import "math/bits"

const (
	maxCodeBits     = 15
	endOfBlock      = 256
	literalSymbols  = 286
	distanceSymbols = 30
	// invalid stands for bits that are no code.
	invalid = 1 << 10
)

// code is a canonical Huffman code.
type code struct {
	// symbols are in the order of their codes; those of n bits start at start[n].
	symbols [288]uint16
	start   [maxCodeBits + 2]uint16
	// first[n] is the first code of n bits. limit[n] is one past the last, widened to 16 bits.
	first, limit [maxCodeBits + 1]uint32
}

// build reports whether lengths make a code. As in zlib, only a code
// of no symbols, or of one symbol of one bit, may leave bit patterns unused.
func (c *code) build(lengths []uint8) bool {
	var count, next [maxCodeBits + 1]uint16
	for _, n := range lengths {
		count[n&15]++
	}
	first := uint32(0)
	for n := 1; n <= maxCodeBits; n++ {
		c.first[n], next[n] = first, c.start[n]
		c.start[n+1] = c.start[n] + count[n]
		first += uint32(count[n])
		c.limit[n] = first << (16 - n)
		first <<= 1
	}
	for symbol, n := range lengths {
		if n != 0 {
			c.symbols[next[n&15]] = uint16(symbol)
			next[n&15]++
		}
	}
	total := c.start[maxCodeBits+1]
	return c.limit[maxCodeBits] == 1<<16 || total <= 1 && total == count[1]
}

// decode returns the symbol at the low end of input, and its length.
func (c *code) decode(input uint64) (symbol, length int) {
	v := uint32(bits.Reverse16(uint16(input)))
	shortest := 1
	if v >= c.limit[stepBits] { // as are most of the symbols that the table loop leaves
		shortest = stepBits + 1
	}
	for n := shortest; n <= maxCodeBits; n++ {
		if v < c.limit[n] {
			return int(c.symbols[uint32(c.start[n])+v>>(16-n)-c.first[n]]), n
		}
	}
	return invalid, maxCodeBits
}

// ofLength returns the symbols whose codes have n bits.
func (c *code) ofLength(n int) []uint16 { return c.symbols[c.start[n]:c.start[n+1]] }

// pattern returns the i-th code of n bits as it lies in the stream, first bit lowest.
func (c *code) pattern(n, i int) int {
	return int(bits.Reverse16(uint16(int(c.first[n])+i) << (16 - n)))
}

// lengthOf gives a length symbol's least length and its number of extra bits (RFC 1951, 3.2.5).
func lengthOf(symbol int) (base, extra int) {
	switch i := symbol - 257; {
	case i < 8:
		return 3 + i, 0
	case i == 28:
		return 258, 0
	default:
		extra = i/4 - 1
		return 3 + (4+i%4)<<extra, extra
	}
}

// distanceOf is lengthOf for a distance symbol.
func distanceOf(symbol int) (base, extra int) {
	if symbol < 4 {
		return 1 + symbol, 0
	}
	extra = symbol/2 - 1
	return 1 + (2+symbol%2)<<extra, extra
}

func (t *tables) useFixedCodes() {
	if t.fixed {
		return
	}
	var lengths [288 + 32]uint8
	for i := range lengths {
		switch {
		case i >= 288:
			lengths[i] = 5
		case i < 144 || i >= 280:
			lengths[i] = 8
		case i < 256:
			lengths[i] = 9
		default:
			lengths[i] = 7
		}
	}
	t.fixed = t.build(lengths[:288], lengths[288:])
}

// readCodes reads the head of a block that brings its own codes (RFC 1951, 3.2.7).
func (d *Decoder) readCodes() error {
	d.fixed = false
	literals, distances, count := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	if literals > literalSymbols || distances > distanceSymbols {
		return corrupt("too many codes")
	}
	var short [19]uint8
	for _, i := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:count] {
		short[i] = uint8(d.take(3))
	}
	var lengths [literalSymbols + distanceSymbols]uint8
	var lengthCode code
	if !lengthCode.build(short[:]) || !d.readLengths(lengths[:literals+distances], &lengthCode) ||
		!d.build(lengths[:literals], lengths[literals:literals+distances]) {
		return corrupt("bad Huffman table")
	}
	return nil
}

// lengthBits is the longest code of a code length.
const lengthBits = 7

// shortCode is a symbol and the length of its code, which is 0 for bits that are no code.
type shortCode struct{ symbol, bits uint8 }

// tabulate decodes every pattern of lengthBits bits.
func (c *code) tabulate() (table [1 << lengthBits]shortCode) {
	for n := 1; n <= lengthBits; n++ {
		copy(table[1<<(n-1):], table[:1<<(n-1)])
		for i, symbol := range c.ofLength(n) {
			table[c.pattern(n, i)] = shortCode{uint8(symbol), uint8(n)}
		}
	}
	return table
}

func (d *Decoder) readLengths(lengths []uint8, c *code) bool {
	table := c.tabulate()
	for i := 0; i < len(lengths); {
		next := table[d.peek()%(1<<lengthBits)]
		d.bit += int(next.bits)
		value, count := uint8(0), 0
		switch symbol := next.symbol; {
		case next.bits == 0:
			return false
		case symbol < 16:
			lengths[i] = symbol
			i++
			continue
		case symbol == 16 && i > 0:
			value, count = lengths[i-1], 3+d.take(2)
		case symbol == 17:
			count = 3 + d.take(3)
		case symbol == 18:
			count = 11 + d.take(7)
		default:
			return false
		}
		if i+count > len(lengths) {
			return false
		}
		for range count {
			lengths[i] = value
			i++
		}
	}
	return true
}
