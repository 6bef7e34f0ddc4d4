package content

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Expand returns what a gzip or zstd file holds, or nil for any other file.
func (f *File) Expand(ctx context.Context) (*File, error) {
	source := &releaser{file: f}
	var (
		method string
		r      io.Reader
		err    error
	)
	switch {
	case bytes.HasPrefix(f.Bytes, []byte("\x1f\x8b\x08")):
		method = "gzip"
		r, err = gzip.NewReader(source)
	case bytes.HasPrefix(f.Bytes, []byte("\x28\xb5\x2f\xfd")):
		method = "zstd"
		// With one decoder it reads on this goroutine, where Guard is.
		var z *zstd.Decoder
		if z, err = zstd.NewReader(source, zstd.WithDecoderConcurrency(1)); err == nil {
			defer z.Close()
		}
		r = z
	default:
		return nil, nil
	}
	var expanded *File
	if err == nil {
		expanded, err = Copy(ctx, r)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s data is truncated at byte %d", method, len(f.Bytes))
	case err != nil:
		return nil, fmt.Errorf("%s data, before byte %d: %w", method, source.at, err)
	}
	return expanded, nil
}

// Text returns the file as UTF-8 with no byte-order mark, or nil where it needs no change.
func (f *File) Text(ctx context.Context) (*File, error) {
	// Every mark starts with such a byte; the test saves a copy of all other files.
	if len(f.Bytes) == 0 || f.Bytes[0] < 0xEF {
		return nil, nil
	}
	return Copy(ctx, transform.NewReader(&releaser{file: f}, unicode.BOMOverride(transform.Nop)))
}

// releaser reads a file once, and releases what it has read.
type releaser struct {
	file         *File
	at, released int
}

func (r *releaser) Read(p []byte) (int, error) {
	if r.at == len(r.file.Bytes) {
		return 0, io.EOF
	}
	n := copy(p, r.file.Bytes[r.at:])
	if r.at += n; r.at-r.released >= spoolBuffer {
		r.file.Release(r.file.Bytes[r.released:r.at])
		r.released = r.at
	}
	return n, nil
}
