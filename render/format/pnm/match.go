package pnm

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/raydiff/raydiff/render/format/internal/decode"
)

func asUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what cannot be decoded becomes U+FFFD
	return text
}

// Match reports whether a file that starts with head is an image of this
// family, sound or damaged, and not text that happens to start with "P3" or "PF".
func Match(head []byte) bool {
	head = asUTF8(head)
	h, err := parseHeader(head)
	switch body := head[h.size:]; {
	case h.kind == 0:
		return false
	case !decode.IsText(head):
		return true
	case errors.Is(err, errShortHeader):
		return len(bytes.TrimSpace(restOfLine(head))) == 2
	case err != nil:
		return hasSizeLine(head)
	case h.isText():
		return h.allDigits(body) || h.white == 255 && !h.isBitmap() && hasSizeLine(head)
	default:
		// Binary samples may all be printable. The last few may be a character that head cuts short.
		return !utf8.Valid(body[:max(0, len(body)-utf8.UTFMax)]) || h.white == 255 && !h.isBitmap() ||
			hasSizeLine(head) && len(bytes.Fields(body)) <= 1
	}
}

// hasSizeLine reports whether head starts as nearly all writers do: a line of one word, then a line of two integers.
func hasSizeLine(head []byte) bool {
	var lines [][][]byte
	for line := range bytes.Lines(head) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		if words := bytes.Fields(line); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	notInteger := func(word []byte) bool { return len(bytes.Trim(word, "-0123456789")) > 0 }
	return len(lines) >= 2 && len(lines[0]) == 1 && len(lines[1]) == 2 && !slices.ContainsFunc(lines[1], notInteger)
}

func (h *header) allDigits(body []byte) bool {
	for at := h.skip(body, 0); at < len(body); at = h.skip(body, at+1) {
		if body[at]-'0' > 9 {
			return false
		}
	}
	return true
}
