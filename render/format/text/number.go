package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// maxDigits is the number of decimal digits that always fit a uint64.
const maxDigits = 19

// Number reports whether a number starts at data[start], and if so sets t to
// it. Otherwise it leaves t in no particular state. t must be zero.
func Number(t *Token, data []byte, start int) bool {
	return len(data)-start >= reach && quickFloat(t, (*[reach]byte)(data[start:]), start) || anyNumber(t, data, start)
}

func anyNumber(t *Token, data []byte, start int) bool {
	at := start
	// Signs are unpredictable, so there is no branch on them. '+' and '-' differ in two bits.
	c := data[at]
	t.Start, t.Negative = start, c == '-'
	at += bit((c-'+')&^2 == 0)

	first := at
	var mantissa uint64
	for ; isDigit(data, at); at++ {
		mantissa = mantissa*10 + uint64(data[at]-'0')
	}
	whole, fraction := at-first, 0
	point := is(data, at, '.')
	if point {
		mantissa, fraction = AppendDigits(mantissa, data, at+1)
		at += 1 + fraction
	}
	if whole+fraction == 0 {
		return !point && nonFinite(t, data, first)
	}

	end, exponent := at, 0
	if at < len(data) {
		switch c := data[at]; c {
		case 'e', 'E', 'd', 'D':
			end, exponent = scanExponent(data, at, point)
		case '+', '-':
			if point && whole <= 1 && mantissa != 0 {
				end, exponent = scanBareExponent(data, at, fraction)
			}
		case '.':
			if fraction > 0 && isDigit(data, at+1) {
				return false // a version or an address
			}
		case 'x', 'X':
			if at == first+1 && mantissa == 0 && hexadecimal(t, data, at+1) {
				return true
			}
		case '#':
			if point && fraction == 0 && mantissa == 1 && microsoft(t, data, at+1) {
				return true
			}
		}
	}

	digits := whole + fraction
	if data[first] <= '0' {
		digits = significant(data[first:at])
	}
	t.End, t.Mantissa, t.Exponent, t.Digits = end, mantissa, int32(exponent-fraction), uint8(min(digits, 255))
	t.Kind, t.Rounded = Integer+Kind(bit(point || end > at)), fraction > 0 || end > at
	var value float64
	switch {
	case digits > maxDigits:
		value = t.shorten(data[first:at], exponent, digits)
	case t.Exponent == 0:
		value = float64(mantissa)
	default:
		value = Decimal(mantissa, int(t.Exponent))
	}
	magnitude := math.Float64bits(value)
	t.Beyond = magnitude-1 >= infinityBits-1 && t.Mantissa != 0
	t.Value = math.Float64frombits(magnitude | uint64(bit(t.Negative))<<63)
	return true
}

const infinityBits = 0x7ff << 52

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

var tens = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// AppendDigits extends mantissa by the digits at data[start], eight at a time, and counts them.
// Past 19 digits the mantissa overflows.
func AppendDigits(mantissa uint64, data []byte, start int) (uint64, int) {
	at := start
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:]) ^ '0'*each
		if others := notDigits(word); others != 0 {
			n := bits.TrailingZeros64(others) >> 3 & 7
			return mantissa*tens[n] + eightDigits(word<<8<<(56-8*n&63)), at + n - start
		}
		mantissa = mantissa*1e8 + eightDigits(word)
	}
	for ; isDigit(data, at); at++ {
		mantissa = mantissa*10 + uint64(data[at]-'0')
	}
	return mantissa, at - start
}

// each has a one in each byte.
const each = 0x0101010101010101

// notDigits sets the top bit of the first byte of word that is over 9, and perhaps of later ones.
func notDigits(word uint64) uint64 { return (word + (0x80-10)*each | word) & (0x80 * each) }

// eightDigits is the number whose digits are the bytes of word, lowest first.
// It joins neighbours into pairs, fours and eights.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// significant counts the digits of a mantissa from its first that is not zero.
func significant(mantissa []byte) int {
	n := 0
	for _, c := range mantissa {
		if c > '0' || n > 0 && c != '.' {
			n++
		}
	}
	return n
}

// scanExponent reads the exponent whose letter is at data[start]. It returns start if there is none.
func scanExponent(data []byte, start int, point bool) (end, exponent int) {
	if start+1 == len(data) {
		return start, 0
	}
	sign := data[start+1]
	signed := (sign-'+')&^2 == 0
	first := start + 1 + bit(signed)
	for end = first; isDigit(data, end); end++ {
		exponent = min(exponent*10+int(data[end]-'0'), 1e8)
	}
	switch n := end - first; {
	case n == 0:
		return start, 0
	case !point && !signed && (n > 3 || data[start]|0x20 == 'd' || inWord(data, end)):
		return start, 0 // part of a hash, such as 123e4567
	case n > 2 && n < 5 && signed && is(data, end, '.') && isDigit(data, end+1):
		end, exponent = end-1, exponent/10 // the last digit starts the next number: 1.0E+002.0E+00
	}
	return end, exponent * (1 - 2*bit(sign == '-'))
}

// scanBareExponent reads the three-digit exponent that Fortran prints with no
// letter, as in 0.123-100. A range such as 0.5-100 is not one.
func scanBareExponent(data []byte, start, fraction int) (end, exponent int) {
	end = digitsEnd(data, start+1)
	if end-start != 4 || inWord(data, end) || is(data, end, '.') || fraction < 3 && data[start+1] != '0' {
		return start, 0
	}
	exponent, _ = strconv.Atoi(string(data[start:end]))
	return end, exponent
}

// shorten finishes a number that has too many digits for the usual path, and returns its magnitude.
func (t *Token) shorten(mantissa []byte, exponent, digits int) float64 {
	if t.Kind == Integer {
		if n, err := strconv.ParseUint(string(mantissa), 10, 64); err == nil {
			t.Mantissa = n
			return float64(n)
		}
	}
	t.Long, t.Mantissa = true, 0
	t.Exponent += int32(min(digits-maxDigits, 1e8))
	for _, c := range mantissa {
		if c != '.' && t.Mantissa < 1e18 {
			t.Mantissa = t.Mantissa*10 + uint64(c-'0')
		}
	}
	value, _ := strconv.ParseFloat(string(mantissa)+"e"+strconv.Itoa(exponent), 64) // infinite when out of range
	return value
}
