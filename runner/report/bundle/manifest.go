// Package bundle writes and reads the .zip that takes a run to another machine.
// A bundle is a stranger's file: Open checks all of it before it yields anything.
package bundle

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/raydiff/raydiff/runner/result"
)

// Format is the version of the manifest. It rises only when an older raydiff would misread a bundle.
const Format = 1

// The limits on a bundle, when written and when read.
const (
	MaxSize     = 8 << 30 // bytes, unpacked
	MaxFiles    = 200_000
	MaxManifest = 256 << 20 // bytes
)

const manifestName = "manifest.json"

// Manifest is a bundle's records and the list of its files.
type Manifest struct {
	Format  int    `json:"format"`
	Raydiff string `json:"raydiff"` // the version that wrote it

	Run          *result.Run          `json:"run"`
	Explanations []result.Explanation `json:"explanations,omitempty"`
	// Before is the earlier run of a report on two.
	Before *result.Run `json:"before,omitempty"`

	// Files are all the other entries, each named by its path in the archive.
	Files []result.File `json:"files"`
}

// Runs returns Before, if there is one, and Run.
func (m *Manifest) Runs() []*result.Run {
	if m.Before == nil {
		return []*result.Run{m.Run}
	}
	return []*result.Run{m.Before, m.Run}
}

// EachFile calls visit with every file that the records refer to. visit may change it.
func (m *Manifest) EachFile(visit func(*result.File)) {
	for _, run := range m.Runs() {
		run.EachFile(visit)
	}
	for i := range m.Explanations {
		m.Explanations[i].EachFile(visit)
	}
}

// IsLocal reports whether a name, with forward slashes, stays within its folder on every platform.
func IsLocal(name string) bool {
	drive := len(name) > 1 && name[1] == ':'
	return fs.ValidPath(name) && name != "." && !drive && !strings.ContainsAny(name, "\\\x00") && filepath.IsLocal(name)
}
