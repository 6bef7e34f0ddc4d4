package csv

import (
	"bytes"
	"unicode/utf8"

	"github.com/raydiff/raydiff/render/format/text"
)

// maxNumber bounds the length of a number that has a locale's separators.
const maxNumber = 64

// number reports whether data[from:to] is one number, perhaps with a decimal
// comma or with its thousands grouped, and if so sets t to it.
func (d *Dialect) number(t *text.Token, data []byte, from, to int) bool {
	if from == to || to-from > maxNumber {
		return false
	}
	cell := data[from:to]
	decimal, doubtful := decimalMark(cell)
	if doubtful && d.Decimal != 0 {
		decimal = d.Decimal
	}
	var buffer [maxNumber]byte
	plain, ok := appendPlain(buffer[:0], cell, decimal)
	*t = text.Token{}
	if !ok || !text.Number(t, plain, 0) || t.End != len(plain) {
		return false
	}
	t.Start, t.End = from, to
	return true
}

// decimalMark says whether a point or a comma is the decimal mark of a number.
// With 1,234 and 1.234 it cannot be told, and it answers a point. With neither mark it answers 0.
func decimalMark(cell []byte) (mark byte, doubtful bool) {
	points, commas := bytes.Count(cell, []byte{'.'}), bytes.Count(cell, []byte{','})
	last := max(bytes.LastIndexByte(cell, '.'), bytes.LastIndexByte(cell, ','))
	switch {
	case last < 0:
		return 0, false
	case points > 0 && commas > 0:
		return cell[last], false
	case points > 1:
		return ',', false
	case commas > 1:
		return '.', false
	}
	whole := bytes.TrimLeft(cell[:last], "+-")
	if len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && len(cell)-last == 4 && isGroup(cell[last+1:]) {
		return '.', true
	}
	return cell[last], false
}

// appendPlain rewrites a number as C prints it. It fails where a separator does not start a group of three digits.
func appendPlain(dst, cell []byte, decimal byte) ([]byte, bool) {
	const minus, noBreakSpace, narrowSpace = '\u2212', '\u00a0', '\u202f'
	fraction := false
	for len(cell) > 0 {
		r, size := rune(cell[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(cell)
		}
		switch r {
		case minus:
			dst = append(dst, '-')
		case '.', ',', '\'', noBreakSpace, narrowSpace:
			if r == rune(decimal) {
				dst, fraction = append(dst, '.'), true
			} else if fraction || len(dst) == 0 || dst[len(dst)-1]-'0' > 9 || !isGroup(cell[size:]) {
				return nil, false
			}
		default:
			dst = append(dst, cell[:size]...)
		}
		cell = cell[size:]
	}
	return dst, true
}

// isGroup reports whether rest starts with exactly three digits.
func isGroup(rest []byte) bool {
	n := 0
	for n < len(rest) && rest[n]-'0' < 10 {
		n++
	}
	return n == 3
}
