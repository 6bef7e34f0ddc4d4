// Package png reads and writes PNG, faster than the standard library and with samples kept as stored.
package png

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/raydiff/raydiff/render/format/internal/decode"
	"github.com/raydiff/raydiff/render/format/internal/inflate"
	"github.com/raydiff/raydiff/render/picture"
)

// Match reports whether head starts a PNG.
func Match(head []byte) bool { return bytes.HasPrefix(head, []byte(signature[:4])) }

// Decode reads an image. Palettes and samples of under 8 bits become 8-bit
// samples, and a transparent colour becomes an alpha channel. No gamma or profile is applied.
func Decode(r *io.SectionReader) (*picture.Image, error) {
	data, err := decode.Read(r, 0, r.Size())
	if err != nil {
		return nil, err
	}
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	if f.rowBytes(f.width)*f.height/inflate.MaxRatio > len(f.stream) {
		return nil, decode.CannotHold(f.width, f.height, int64(len(f.stream)))
	}
	samples, err := f.readSamples()
	if err != nil {
		return nil, err
	}
	return f.image(samples)
}

func (f *file) rowBytes(width int) int { return (width*f.channels()*f.depth + 7) / 8 }

// pixelBytes is the size of a pixel, or 1 where it is under a byte.
func (f *file) pixelBytes() int { return f.rowBytes(1) }

// readSamples returns all the pixels, with at least a byte for each sample.
func (f *file) readSamples() (rows, error) {
	decoder, err := inflate.Open(f.stream)
	if err != nil {
		return rows{}, fmt.Errorf("row 0: %w", err)
	}
	defer decoder.Release()
	s, ok := scanners.Get().(*scanner)
	if !ok {
		s = new(scanner)
	}
	defer scanners.Put(s)
	s.Decoder, s.end = decoder, 0

	var samples rows
	if f.interlaced {
		samples, err = f.readAdam7(s)
	} else {
		samples, err = f.readPass(s, f.width, f.height)
	}
	if err != nil {
		return rows{}, err
	}
	if err := decoder.Finish(); err != nil {
		return rows{}, fmt.Errorf("after the last row: %w", err)
	}
	return samples, nil
}

func (f *file) readPass(s *scanner, width, height int) (rows, error) {
	out := newRows(f.rowBytes(width), height, f.pixelBytes())
	line := 1 + out.size
	// The last bytes of each request inflate slowly, so narrow pictures ask for several bands.
	batch := bandRows * max(1, inflate.Window/(bandRows*line))
	for y := 0; y < height; y += batch {
		count := min(batch, height-y)
		band, got, err := s.next(count * line)
		if err != nil {
			return rows{}, fmt.Errorf("row %d of %d: %w", y+got/line, height, err)
		}
		for i := range count {
			if filter := band[lead+i*line]; filter > filterPaeth {
				return rows{}, fmt.Errorf("row %d of %d: bad filter type %d", y+i, height, filter)
			}
		}
		for i := 0; i < count; i += bandRows {
			out.unfilter(y+i, min(bandRows, count-i), band[i*line:])
		}
	}
	if f.depth < 8 {
		return out.unpack(width, f.depth), nil
	}
	return out, nil
}

func (f *file) readAdam7(s *scanner) (rows, error) {
	size := f.pixelBytes()
	out := newRows(f.width*size, f.height, size)
	for i, p := range [...]struct{ x, y, dx, dy int }{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}} {
		width, height := (f.width-p.x+p.dx-1)/p.dx, (f.height-p.y+p.dy-1)/p.dy
		if width == 0 || height == 0 {
			continue
		}
		pass, err := f.readPass(s, width, height)
		if err != nil {
			return rows{}, fmt.Errorf("interlace pass %d, %w", i+1, err)
		}
		for y := range height {
			from, to := pass.row(y), out.row(p.y+y*p.dy)
			for x := range width {
				copy(to[(p.x+x*p.dx)*size:][:size], from[x*size:])
			}
		}
	}
	return out, nil
}

// scanner hands out the inflated stream through a buffer that stays in cache.
type scanner struct {
	*inflate.Decoder
	// buffer[lead:lead+end] is the latest output.
	buffer []byte
	end    int
}

var scanners sync.Pool

// next returns the next size bytes, between lead bytes of anything on each side.
// With an error, got is how many there were.
func (s *scanner) next(size int) (band []byte, got int, err error) {
	if 2*lead+s.end+size > len(s.buffer) {
		history := s.buffer[min(len(s.buffer), lead+max(0, s.end-inflate.Window)):min(len(s.buffer), lead+s.end)]
		if need := 2*lead + inflate.Window + max(size, 4*inflate.Window); need > len(s.buffer) {
			s.buffer = make([]byte, need)
		}
		s.end = copy(s.buffer[lead:], history)
	}
	start := s.end
	s.end, err = s.Fill(s.buffer[lead:][:start+size], start)
	return s.buffer[start:][:2*lead+size], s.end - start, err
}
