package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/raydiff/raydiff/render/safefile"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/suite"
)

// maxInputs is the most files that one workload may declare.
const maxInputs = 20_000

// suiteDir returns the folder that a run's relative paths start at. For the
// rerun of a bundle it is one in the store, filled with the bundle's sources.
func suiteDir(st *store.Store, run *result.Run) (string, error) {
	if run.Origin == "" {
		return filepath.Dir(run.Suite.Path), nil
	}
	origin, err := st.Run(run.Origin)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(st.WorkDir(), filepath.Base(origin.ID))
	for _, f := range origin.Sources {
		if !filepath.IsLocal(f.Name) {
			return "", fmt.Errorf("the source %q lies outside its suite's folder", f.Name)
		}
		if err := copyOut(st, f, filepath.Join(dir, f.Name)); err != nil {
			return "", err
		}
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// copyOut writes a stored file to path, whole or not at all.
func copyOut(st *store.Store, f result.File, path string) error {
	from, err := st.Path(f.Hash)
	if err != nil {
		return err
	}
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err = safefile.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, src)
		return err
	})
	if err == nil && f.Executable {
		err = os.Chmod(path, 0o755)
	}
	return err
}

// missingSource is a kernel or an input that a workload names and that cannot be had.
type missingSource struct{ error }

// storeSources stores a workload's kernel and inputs, so that every attempt and
// every host gets the same ones. A file from outside the suite's folder goes by
// its path from where its glob begins.
func (l *Lab) storeSources(w *result.Workload, paths map[string]string) error {
	if l.run.Origin != "" {
		// The bundle's are the run's.
		if i := slices.IndexFunc(w.Sources, func(name string) bool { return l.sources[name].Hash == "" }); i >= 0 {
			return missingSource{fmt.Errorf("the bundle's author left out %s", w.Sources[i])}
		}
		if w.Kernel != "" && len(w.Sources) == 0 {
			return missingSource{fmt.Errorf("the bundle lacks the kernel %s", w.Kernel)}
		}
		return nil
	}
	w.Sources = nil
	listed := map[string]bool{}
	patterns := w.Inputs
	if w.Kernel != "" {
		patterns = append([]string{w.Kernel}, w.Inputs...)
	}
	for _, pattern := range patterns {
		base, matches, err := l.match(pattern)
		if err != nil {
			return missingSource{err}
		}
		if len(w.Sources)+len(matches) > maxInputs {
			return missingSource{fmt.Errorf("the inputs are over the limit of %d files; name their folder in dir instead", maxInputs)}
		}
		for _, match := range matches {
			path := filepath.Join(base, match)
			name := match
			if rel, err := filepath.Rel(l.dir, path); err == nil && filepath.IsLocal(rel) {
				name = filepath.ToSlash(rel)
			}
			if slices.ContainsFunc(w.Outputs, func(o result.Output) bool { return o.File == name }) {
				continue // a leftover of a run by hand, which would hide a missing output
			}
			if err := l.storeSource(name, path, paths); err != nil {
				return err
			}
			if !listed[name] {
				w.Sources, listed[name] = append(w.Sources, name), true
			}
		}
	}
	return nil
}

func (l *Lab) storeSource(name, path string, paths map[string]string) error {
	if earlier, ok := paths[name]; ok {
		if earlier != path {
			return missingSource{fmt.Errorf("%s and %s would both be the input %s", earlier, path, name)}
		}
		return nil
	}
	f, err := l.store.PutFile(name, path)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == path {
		return missingSource{err}
	}
	if err == nil {
		paths[name] = path
		l.run.Sources, l.sources[name] = append(l.run.Sources, f), f
	}
	return err
}

// match returns the files that a path, a folder or a glob stands for, named from base.
func (l *Lab) match(pattern string) (base string, matches []string, err error) {
	base, glob := doublestar.SplitPattern(strings.TrimPrefix(filepath.ToSlash(pattern), "{suite}/"))
	base = suite.Resolve(l.dir, base)
	path := suite.Resolve(l.dir, pattern)
	if info, err := os.Stat(path); err == nil {
		if base = filepath.Dir(path); !info.IsDir() {
			return base, []string{info.Name()}, nil
		}
		glob = suite.QuoteGlob(filepath.Base(path)) + "/**"
	}
	matches, err = doublestar.Glob(os.DirFS(base), glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err == nil && len(matches) == 0 {
		err = fmt.Errorf("there is no file %s", path)
	}
	return base, matches, err
}
