package text

import (
	"math"
	"strconv"
	"strings"
)

// nonFinite reads nan, inf and their longer spellings at data[at], after any sign.
func nonFinite(t *Token, data []byte, at int) bool {
	if at+3 > len(data) {
		return false
	}
	switch [2]byte{data[at] | 0x20, data[at+1] | 0x20} {
	case [2]byte{'i', 'n'}, [2]byte{'n', 'a'}, [2]byte{'q', 'n'}, [2]byte{'s', 'n'}:
	default:
		return false
	}
	end := at
	for inWord(data, end) && end-at <= len("infinity") {
		end++
	}
	var buffer [len("infinity") + 1]byte
	for i, c := range data[at:end] {
		buffer[i] = c | 0x20
	}
	switch string(buffer[:end-at]) {
	case "inf", "infinity":
		t.setFloat(math.Inf(1), end)
	case "nan", "nanq", "nans", "qnan", "snan":
		t.setFloat(math.NaN(), payloadEnd(data, end))
	default:
		return false
	}
	return true
}

// payloadEnd skips what C allows after nan, such as (ind) or (0x7ff).
func payloadEnd(data []byte, start int) int {
	if !is(data, start, '(') {
		return start
	}
	at := start + 1
	for inWord(data, at) {
		at++
	}
	if is(data, at, ')') {
		return at + 1
	}
	return start
}

// microsoft reads what follows "1.#" in the output of C libraries before
// Visual Studio 2015. They pad it as a fraction: 1.#INF00e+000.
func microsoft(t *Token, data []byte, at int) bool {
	rest := string(data[at:min(at+4, len(data))])
	for _, name := range [...]string{"INF", "IND", "QNAN", "SNAN"} {
		if !strings.HasPrefix(rest, name) {
			continue
		}
		end := digitsEnd(data, at+len(name))
		if is(data, end, 'e') || is(data, end, 'E') {
			end, _ = scanExponent(data, end, true)
		}
		if name == "INF" {
			t.setFloat(math.Inf(1), end)
		} else {
			t.setFloat(math.NaN(), end)
		}
		return true
	}
	return false
}

// hexadecimal reads what follows "0x": an integer, or a float with a binary exponent.
func hexadecimal(t *Token, data []byte, first int) bool {
	whole := hexEnd(data, first)
	at := whole
	if is(data, at, '.') {
		at = hexEnd(data, at+1)
	}
	if is(data, at, 'p') || is(data, at, 'P') {
		end := digitsEnd(data, at+1+bit(is(data, at+1, '+') || is(data, at+1, '-')))
		value, err := strconv.ParseFloat(string(data[first-2:end]), 64)
		if err != nil || value == 0 && strings.Trim(string(data[first:at]), "0.") != "" {
			return false // out of range, so it must match as text
		}
		t.setFloat(value, end)
		return true
	}
	n, err := strconv.ParseUint(string(data[first:whole]), 16, 64)
	if err != nil || inWord(data, whole) {
		return false
	}
	t.setFloat(float64(n), whole)
	t.Kind, t.Mantissa = Integer, n
	return true
}

func hexEnd(data []byte, at int) int {
	for isDigit(data, at) || at < len(data) && data[at]|0x20-'a' < 6 {
		at++
	}
	return at
}

func (t *Token) setFloat(magnitude float64, end int) {
	t.Kind, t.End, t.Value = Float, end, magnitude
	if t.Negative {
		t.Value = -magnitude
	}
}
