package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raydiff/raydiff/assets/examples"
	"github.com/raydiff/raydiff/assets/starter"
)

// WriteStarter writes a commented suite that runs into dir, and returns its path.
func WriteStarter(dir string) (string, error) { return writeFiles(dir, starter.Files) }

// WriteExamples writes the suite of kernels that really fail into dir, and returns its path.
func WriteExamples(dir string) (string, error) { return writeFiles(dir, examples.Files()) }

// writeFiles replaces nothing: if one of the files is there, it writes none, and the error is fs.ErrExist.
func writeFiles(dir string, files fs.FS) (string, error) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if _, statErr := os.Lstat(filepath.Join(dir, name)); err == nil && !entry.IsDir() && !errors.Is(statErr, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w; choose another folder", filepath.Join(dir, name), cmp.Or(errors.Unwrap(statErr), fs.ErrExist))
		}
		return err
	})
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	return filepath.Join(dir, DefaultName), err
}
