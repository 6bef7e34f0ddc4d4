package exr

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/raydiff/raydiff/render/picture"
)

// Encode writes m as uncompressed scan lines, with its windows and its
// Metadata. Every channel must be Half, Float32 or Uint32.
func Encode(w io.Writer, m *picture.Image) error {
	channels := slices.SortedFunc(slices.Values(m.Channels), func(a, b picture.Channel) int { return strings.Compare(a.Name, b.Name) })
	head, err := encodeHeader(m, channels)
	if err != nil {
		return err
	}
	rowBytes := 0
	for _, c := range channels {
		rowBytes += m.Width * c.Type.Size()
	}
	first := len(head) + 8*m.Height
	for y := range m.Height {
		head = le.AppendUint64(head, uint64(first+y*(8+rowBytes)))
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if _, err := out.Write(head); err != nil {
		return err
	}
	var chunk []byte
	for y := range m.Height {
		chunk = appendInts(chunk[:0], m.Origin.Y+y, rowBytes)
		for _, c := range channels {
			size := c.Type.Size()
			for x := range m.Width {
				chunk = append(chunk, c.Data[c.Offset+y*c.YStride+x*c.XStride:][:size]...)
			}
		}
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	return out.Flush()
}

func encodeHeader(m *picture.Image, channels []picture.Channel) ([]byte, error) {
	var list []byte
	for _, c := range channels {
		code := slices.Index(sampleTypes[:], c.Type)
		if code < 0 {
			return nil, fmt.Errorf("OpenEXR cannot hold channel %s as %s", c.Name, c.Type)
		}
		list = appendInts(append(list, c.Name+"\x00"...), code, 0, 1, 1)
	}
	head := appendInts([]byte(magic), version|flagLongNames)
	attribute := func(name, typ string, value []byte) {
		head = append(appendInts(append(head, name+"\x00"+typ+"\x00"...), len(value)), value...)
	}
	data, display := m.Bounds().Add(m.Origin), m.Display
	if display.Empty() {
		display = data
	}
	one := le.AppendUint32(nil, math.Float32bits(1))
	attribute("channels", "chlist", append(list, 0))
	attribute("compression", "compression", []byte{0})
	attribute("dataWindow", "box2i", appendInts(nil, data.Min.X, data.Min.Y, data.Max.X-1, data.Max.Y-1))
	attribute("displayWindow", "box2i", appendInts(nil, display.Min.X, display.Min.Y, display.Max.X-1, display.Max.Y-1))
	attribute("lineOrder", "lineOrder", []byte{0})
	attribute("pixelAspectRatio", "float", one)
	attribute("screenWindowCenter", "v2f", make([]byte, 8))
	attribute("screenWindowWidth", "float", one)
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		attribute(key, "string", []byte(m.Metadata[key]))
	}
	return append(head, 0), nil
}

func appendInts(dst []byte, values ...int) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
	}
	return dst
}
