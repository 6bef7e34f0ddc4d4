package kit

import (
	"bytes"
	"encoding/binary"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// fixedFont is Fyne's own with more room beneath the baseline. Fyne draws text
// into a texture as tall as the font says and rounds the baseline down, which
// cuts the underscore off at most sizes.
var fixedFont = sync.OnceValue(func() fyne.Resource {
	data := bytes.Clone(theme.DefaultTextMonospaceFont().Content())
	// OpenType: a table's record holds its tag, a checksum and its offset, and hhea holds the descender at byte 6.
	_, record, _ := bytes.Cut(data, []byte("hhea"))
	descender := data[binary.BigEndian.Uint32(record[4:])+6:]
	binary.BigEndian.PutUint16(descender, uint16(int16(binary.BigEndian.Uint16(descender))*4/3))
	return fyne.NewStaticResource("fixed.ttf", data)
})
