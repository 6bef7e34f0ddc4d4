package format

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkOpen decodes each image that the glob in RAYDIFF_BENCH_FILES matches.
func BenchmarkOpen(b *testing.B) {
	paths, _ := filepath.Glob(os.Getenv("RAYDIFF_BENCH_FILES"))
	if len(paths) == 0 {
		b.Skip("RAYDIFF_BENCH_FILES matches no file")
	}
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Open(path, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
