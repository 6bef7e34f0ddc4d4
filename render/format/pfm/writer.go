// Package pfm writes Portable Float Maps. Package pnm reads them, with the rest of their family.
package pfm

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/raydiff/raydiff/render/picture"
)

// Encode writes an image of one channel, or of three in the order R, G, B, as little-endian float32.
func Encode(w io.Writer, m *picture.Image) error {
	count := len(m.Channels)
	magic, ok := map[int]string{1: "Pf", 3: "PF"}[count]
	if !ok {
		return fmt.Errorf("a PFM holds 1 or 3 channels, not %d", count)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, "%s\n%d %d\n-1.0\n", magic, m.Width, m.Height)
	samples, row := make([]float32, m.Width), make([]byte, 4*count*m.Width)
	for y := m.Height - 1; y >= 0; y-- {
		for i := range m.Channels {
			m.Channels[i].Row(samples, 0, y)
			for x, v := range samples {
				binary.LittleEndian.PutUint32(row[4*(x*count+i):], math.Float32bits(v))
			}
		}
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}
