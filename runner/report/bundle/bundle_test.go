package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/raydiff/raydiff/runner/result"
)

const content = "1 2 3\n"

// member is an entry of an archive that a test can change.
type member struct {
	header zip.FileHeader
	data   string
}

// sound returns the entries of a bundle with one source: the source, then the manifest.
func sound(tb testing.TB) []member {
	tb.Helper()
	var archive bytes.Buffer
	w := NewWriter(&archive, time.Now())
	f, err := w.Add("suite/a.txt", false, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
	f.Name = "kernels/a.txt"
	run := &result.Run{ID: "6ba7b810-9dad-11d1-80b4-00c04fd430c8", Cells: []result.Cell{{Status: result.Pass}}}
	run.Sources = []result.File{f}
	if err := errors.Join(err, w.Close(Manifest{Run: run})); err != nil {
		tb.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		tb.Fatal(err)
	}
	var members []member
	for _, e := range r.File {
		data, err := fs.ReadFile(r, e.Name)
		if err != nil {
			tb.Fatal(err)
		}
		members = append(members, member{zip.FileHeader{Name: e.Name}, string(data)})
	}
	return members
}

func zipped(tb testing.TB, members []member) string {
	tb.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, m := range members {
		create := w.CreateHeader
		if m.header.UncompressedSize64 > 0 {
			create = w.CreateRaw
		}
		entry, err := create(&m.header)
		if err != nil {
			tb.Fatal(err)
		}
		_, _ = io.WriteString(entry, m.data)
	}
	path := filepath.Join(tb.TempDir(), "b.zip")
	if err := errors.Join(w.Close(), os.WriteFile(path, archive.Bytes(), 0o600)); err != nil {
		tb.Fatal(err)
	}
	return path
}

func TestZippedAgainInAFolder(t *testing.T) {
	members := sound(t)
	for i := range members {
		members[i].header.Name = "bug/" + members[i].header.Name
	}
	members = append(members, member{header: zip.FileHeader{Name: "bug/"}}, member{zip.FileHeader{Name: "__MACOSX/._bug"}, "x"})
	path := zipped(t, members)
	b, err := Open(t.Context(), path)
	if err != nil || !Is(path) {
		t.Fatal(err)
	}
	source, err := b.Path(b.Run.Sources[0].Hash)
	if data, _ := os.ReadFile(source); err != nil || string(data) != content || !b.Run.Imported {
		t.Errorf("the source is %q, %v; imported: %v", data, err, b.Run.Imported)
	}
	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(source); err == nil {
		t.Error("Close left the files")
	}
}

func TestRefusals(t *testing.T) {
	type change func([]member) []member
	with := func(name string, mode fs.FileMode, size uint64) change {
		return func(m []member) []member {
			header := zip.FileHeader{Name: name, UncompressedSize64: size}
			header.SetMode(mode)
			return append(m, member{header, "x"})
		}
	}
	manifest := func(old, new string) change {
		return func(m []member) []member {
			m[1].data = strings.Replace(m[1].data, old, new, 1)
			return m
		}
	}
	for _, c := range []struct {
		want   string
		change change
	}{
		{`"../x" leaves the bundle's folder`, with("../x", 0o644, 0)},
		{`"/etc/x" leaves`, with("/etc/x", 0o644, 0)},
		{`"a\\..\\x" leaves`, with(`a\..\x`, 0o644, 0)},
		{`"C:x" leaves`, with("C:x", 0o644, 0)},
		{`"l" is a link`, with("l", fs.ModeSymlink, 0)},
		{`"p" is not a plain file`, with("p", fs.ModeNamedPipe, 0)},
		{`"suite/a.txt" is in it twice`, with("suite/a.txt", 0o644, 0)},
		{"more than the limit of 8.0 GiB", with("big", 0o644, 1<<62)},
		{"larger than the limit of 256 MiB", func(m []member) []member { return with(manifestName, 0o644, MaxManifest+1)(m[:1]) }},
		{"does not have the hash", func(m []member) []member { m[0].data = "1 2 4\n"; return m }},
		{"not in the archive", func(m []member) []member { return m[1:] }},
		{"it has no manifest.json", func(m []member) []member { return m[:1] }},
		{"has format 2, from raydiff", manifest(`"format": 1`, `"format": 2, "files": 7`)},
		{"no format version", manifest(`"format"`, `"name"`)},
		{"manifest.json: invalid character", manifest(`{`, `{,`)},
		{"it has no run", manifest(`"run"`, `"walk"`)},
		{`"../../a.txt" leaves`, manifest("kernels/", "../../")},
		{"is not a UUID", manifest("6ba7b810", "../")},
		{"has no valid hash", manifest(`"hash": "`, `"hash": "../`)},
		{"not among its files", manifest(`"size": 6`, `"size": 7`)},
		{"unknown status", manifest(`"pass"`, `"fine"`)},
		{"5 failures in 0 attempts", manifest(`"failures": 0`, `"failures": 5`)},
	} {
		path, temporary := zipped(t, c.change(sound(t))), t.TempDir()
		t.Setenv("TMPDIR", temporary)
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error with %s", err, c.want)
		}
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("%s: %v was left behind", c.want, left)
		}
	}
}

func TestNamesArePortableAndDistinct(t *testing.T) {
	w := NewWriter(io.Discard, time.Now())
	var got []string
	for _, name := range []string{"a/b", "A/B", "a/b/c", "a", "../x:y?", "manifest.json", "d/\x1b. "} {
		f, err := w.Add(name, false, func(io.Writer) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, f.Name)
	}
	if want := []string{"a/b", "A/2-B", "a/3-b/c", "2-a", "_/x_y_", "2-manifest.json", "d/_"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzManifest(f *testing.F) {
	members := sound(f)
	f.Add(members[1].data)
	f.Fuzz(func(t *testing.T, manifest string) {
		b, err := Open(t.Context(), zipped(t, []member{members[0], {members[1].header, manifest}}))
		if err != nil {
			return
		}
		defer b.Close()
		b.EachFile(func(f *result.File) {
			if _, err := b.Path(f.Hash); err != nil || f.Name != "" && !filepath.IsLocal(f.Name) {
				t.Errorf("accepted %+v: %v", f, err)
			}
		})
	})
}
