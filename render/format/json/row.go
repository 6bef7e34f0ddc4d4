package json

import (
	"bytes"

	"github.com/raydiff/raydiff/render/format/text"
)

// Row appends the two tokens of the line that Flatten wrote at data[at], its
// path and its value, and returns the offset after it.
func Row(tokens []text.Token, data []byte, at int) ([]text.Token, int) {
	tab := at + bytes.IndexByte(data[at:], '\t')
	end := tab + bytes.IndexByte(data[tab:], '\n')
	tokens = append(tokens, text.Token{Start: at, End: tab}, text.Token{})
	value := &tokens[len(tokens)-1]
	if !text.Number(value, data, tab+1) {
		*value = text.Token{Start: tab + 1, End: end}
	}
	value.Cell = 1
	return tokens, end + 1
}

// AppendField appends a path without its indices: "events[].me" for "events[3].me".
func AppendField(dst, path []byte) []byte {
	for i := 0; i < len(path); i++ {
		dst = append(dst, path[i])
		if path[i] != '[' {
			continue
		}
		digits := i + 1
		for digits < len(path) && path[digits]-'0' < 10 {
			digits++
		}
		if digits < len(path) && path[digits] == ']' {
			i = digits - 1
		}
	}
	return dst
}
