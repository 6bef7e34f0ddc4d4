package content

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func open(t *testing.T, data []byte) (*File, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f, path
}

func TestExpand(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for _, size := range []int{10, spoolBuffer} {
		want := bytes.Repeat([]byte("1.5\n"), size)
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		if _, err := w.Write(want); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		encoder, _ := zstd.NewWriter(nil)
		for method, packed := range map[string][]byte{"gzip": zipped.Bytes(), "zstd": encoder.EncodeAll(want, nil)} {
			f, _ := open(t, packed)
			got, err := f.Expand(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got.Release(got.Bytes)
			if !bytes.Equal(got.Bytes, want) || got.Close() != nil {
				t.Errorf("%s of %d lines does not expand to them", method, size)
			}
			f, _ = open(t, packed[:len(packed)-5])
			if _, err := f.Expand(t.Context()); err == nil || !strings.HasPrefix(err.Error(), method+" data is truncated at byte") {
				t.Errorf("truncated %s: %v", method, err)
			}
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// runs is a zstd frame of that many blocks, each 128 KiB of one byte (RFC 8878, 3.1.1.2).
func runs(header string, blocks int) []byte {
	return []byte("\x28\xb5\x2f\xfd" + header + strings.Repeat("\x02\x00\x10x", blocks-1) + "\x03\x00\x10x")
}

func TestExpandRefusesAStatedSizeOverTheLimit(t *testing.T) {
	f, _ := open(t, runs("\xc0\x58\x00\x00\x00\x00\x40\x00\x00\x00", 1)) // 256 GiB
	if _, err := f.Expand(t.Context()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestExpandKeepsAFileThatOnlyStartsLikeABomb(t *testing.T) {
	const blocks, skipped = trusted>>17 + 8, 1 << 20
	f, _ := open(t, append(append(runs("\x00\x58", blocks), "\x50\x2a\x4d\x18\x00\x00\x10\x00"...), make([]byte, skipped)...))
	got, err := f.Expand(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer got.Close()
	if len(got.Bytes) != blocks<<17 {
		t.Errorf("expanded to %d bytes, want %d", len(got.Bytes), blocks<<17)
	}
}

func TestText(t *testing.T) {
	for _, marked := range []string{"\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		f, _ := open(t, []byte(marked))
		if got, err := f.Text(t.Context()); err != nil || string(got.Bytes) != "é1" {
			t.Errorf("%q: %v, %v", marked, got, err)
		}
	}
}

func TestTruncationIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a mapped file may not be truncated")
	}
	f, path := open(t, make([]byte, 4*mapFrom))
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	err := Guard(func() error { return errors.New(string(f.Bytes[mapFrom:][:10])) })
	if !errors.Is(err, ErrChanged) {
		t.Errorf("got %q", err)
	}
}
