package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/raydiff/raydiff/"

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// forbidden says why the package in dir must not import path, or returns "".
func forbidden(dir, path string) string {
	own, ours := strings.CutPrefix(path, module)
	switch {
	case under(path, "fyne.io") && !under(dir, "gui"):
		return "only gui imports Fyne"
	case path == "os/exec" && under(dir, "render") && !under(dir, "render/testenv"):
		return "render starts no process"
	case !ours:
	case under(dir, "render", "assets") && !under(own, "render", "assets"),
		under(dir, "runner") && under(own, "cli", "gui"),
		under(dir, "cli") && under(own, "gui"), under(dir, "gui") && under(own, "cli"):
		return "imports point from cli and gui to runner to render"
	case dir == "runner/result" && !under(own, "render"):
		return "result imports nothing above render"
	case dir == "runner/report/stored": // gathers a report's records for cli and gui
	case under(dir, "runner") && own == "runner/triage":
		return "triage drives runner, never the reverse"
	case under(dir, "runner/report") && (own == "runner" || own == "runner/store"):
		return "reports are built from records, not from the store"
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	err := filepath.WalkDir(".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		dir := filepath.ToSlash(filepath.Dir(file))
		if dir != "." && !under(dir, "cli", "gui", "render", "runner", "assets") {
			t.Errorf("%s: code outside the five folders", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if why := forbidden(dir, path); why != "" {
				t.Errorf("%s imports %s, but %s", file, path, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
