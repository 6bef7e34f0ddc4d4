// Package text splits free text into words and numbers, as C, Fortran, Python
// and MSVC print them.
package text

import (
	"unicode"
	"unicode/utf8"
)

// Kind is what sort of token one is.
type Kind uint8

// The kinds of token.
const (
	Word    Kind = iota // letters, digits and underscores, a version such as 22.3.6, or a UUID
	Mark                // one character of punctuation, or a symbol such as ±
	Integer             // decimal or hexadecimal, or a timestamp
	Float               // with a point or an exponent, or NaN or an infinity
)

// Token is a word, a mark or a number.
type Token struct {
	// Start and End are offsets into the text that was scanned.
	Start, End int
	// Value is the nearest float64 to a number.
	Value float64
	// An integer's magnitude is Mantissa, and a decimal float's is Mantissa
	// times ten to the Exponent. Both are zero for other floats.
	Mantissa uint64
	Exponent int32
	// Cell is the column that a table's token is in, from 0.
	Cell int32
	Kind Kind
	// Digits counts the significant decimal digits printed, up to 255.
	Digits   uint8
	Negative bool
	// Rounded says that a decimal float has a fraction or an exponent, so that
	// its last digit may be the result of rounding.
	Rounded bool
	// Long says that Mantissa holds only the leading digits.
	Long bool
	// Beyond says that the number is too large or too small for a float64.
	Beyond bool
	// Timestamp says that an integer stands for a date or a time of day.
	Timestamp bool
}

// IsNumber reports whether t is an integer or a float.
func (t *Token) IsNumber() bool { return t.Kind >= Integer }

// MaxRow is the number of tokens after which Row breaks a line.
const MaxRow = 2048

// Row appends the tokens from data[at] to the end of the line, and returns the
// offset after its line end. A very long line takes several calls.
func Row(tokens []Token, data []byte, at int) ([]Token, int) {
	for limit := len(tokens) + MaxRow; at < len(data); {
		c := data[at]
		switch class := classes[c]; {
		case class == space:
			at++
			continue
		case class == lineEnd:
			return tokens, AfterLineEnd(data, at)
		case c == escape && colourEnd(data, at) > at:
			at = colourEnd(data, at)
			continue
		case c >= utf8.RuneSelf && wideSpaceEnd(data, at) > at:
			at = wideSpaceEnd(data, at)
			continue
		case len(tokens) == limit:
			return tokens, at
		}
		tokens = append(tokens, Token{})
		t := &tokens[len(tokens)-1]
		if len(data)-at < reach || !quickFloat(t, (*[reach]byte)(data[at:]), at) {
			scan(t, data, at)
		}
		at = t.End
	}
	return tokens, at
}

const escape = 0x1b

// colourEnd skips a terminal's colour code (SGR in ECMA-48), which is no more part of the text than padding is.
func colourEnd(data []byte, start int) int {
	at := start + 2
	for isDigit(data, at) || is(data, at, ';') {
		at++
	}
	if is(data, start+1, '[') && is(data, at, 'm') {
		return at + 1
	}
	return start
}

// wideSpaceEnd skips a space beyond ASCII, such as the no-break one.
func wideSpaceEnd(data []byte, at int) int {
	if r, size := utf8.DecodeRune(data[at:]); unicode.IsSpace(r) {
		return at + size
	}
	return at
}

// AfterLineEnd returns the offset after the LF, CR or CR LF at data[at].
func AfterLineEnd(data []byte, at int) int {
	if data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n' {
		return at + 2
	}
	return at + 1
}

// IsLineEnd reports whether c is LF or CR.
func IsLineEnd(c byte) bool { return classes[c] == lineEnd }

// IsSpace reports whether c is white space within a line.
func IsSpace(c byte) bool { return classes[c] == space }

// scan fills in the token that starts at data[at].
func scan(t *Token, data []byte, at int) {
	if isUUID(data, at) {
		*t = Token{Start: at, End: at + len(uuid), Kind: Word}
		return
	}
	if dashBeforeUUID := data[at] == '-' && isUUID(data, at+1); !dashBeforeUUID && anyNumber(t, data, at) {
		if is(data, t.End, ':') || is(data, t.End, '-') {
			timestamp(t, data)
		}
		return
	}
	*t = Token{Start: at, End: at + 1, Kind: Mark}
	if inWord(data, at) {
		t.Kind, t.End = Word, wordEnd(data, at)
	} else if data[at] >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(data[at:])
		t.End = at + size
	}
}

const uuid = "00000000-0000-0000-0000-000000000000"

// isUUID reports whether one starts at data[at]. Its parts would otherwise pass for numbers, as 12e4 does.
func isUUID(data []byte, at int) bool {
	if !is(data, at+8, '-') || len(data)-at < len(uuid) {
		return false
	}
	for i, c := range data[at : at+len(uuid)] {
		if hex := c-'0' < 10 || (c|0x20)-'a' < 6; uuid[i] == '-' && c != '-' || uuid[i] != '-' && !hex {
			return false
		}
	}
	return !inWord(data, at+len(uuid))
}

// wordEnd finds the end of a word. Digits in it belong to it, as in gfx1030
// and v1.2, unless they are plainly a value that has outgrown its padding.
func wordEnd(data []byte, start int) int {
	at := start
	for inWord(data, at) && !isDigit(data, at) {
		at++
	}
	if at > start && isDigit(data, at) && isGlued(data, at) {
		return at
	}
	for inWord(data, at) || is(data, at, '.') && isDigit(data, at-1) && isDigit(data, at+1) {
		at++
	}
	return at
}

// isGlued reports whether the digits that follow letters are too many, or too
// much like a measurement, to be part of a name.
func isGlued(data []byte, at int) bool {
	var t Token
	if !Number(&t, data, at) || inWord(data, t.End) {
		return false
	}
	if t.Kind == Integer {
		return t.Digits >= 7 && data[at] != '0'
	}
	point := digitsEnd(data, at)
	return is(data, point, '.') && t.End-point > 4
}

const (
	mark = iota
	space
	lineEnd
	digit
	letter
)

// classes gives each byte's class. Bytes of multi-byte characters are letters, unless inWord finds otherwise.
const classes = "" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x02\x01\x01\x02\x00\x00" +
	"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + // space to /
	"\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x00\x00\x00\x00\x00\x00" + // 0 to ?
	"\x00\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04" + // @ to O
	"\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x00\x00\x00\x00\x04" + // P to _
	"\x00\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04" + // ` to o
	"\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x00\x00\x00\x00\x00" + // p to DEL
	letters32 + letters32 + letters32 + letters32

const letters32 = "\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04" +
	"\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04\x04"

func is(data []byte, at int, c byte) bool { return uint(at) < uint(len(data)) && data[at] == c }

func isDigit(data []byte, at int) bool { return uint(at) < uint(len(data)) && data[at]-'0' < 10 }

func inWord(data []byte, at int) bool {
	return uint(at) < uint(len(data)) && classes[data[at]] >= digit && (data[at] < 0xc2 || !startsSymbol(data[at:]))
}

// startsSymbol reports whether text starts with UTF-8 for something that parts words, such as ±, → or the side of a box.
func startsSymbol(text []byte) bool {
	r, _ := utf8.DecodeRune(text)
	return r != utf8.RuneError && unicode.In(r, unicode.Symbol, unicode.Punct, unicode.White_Space)
}

func digitsEnd(data []byte, at int) int {
	for isDigit(data, at) {
		at++
	}
	return at
}
