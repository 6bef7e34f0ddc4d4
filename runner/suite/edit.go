package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/raydiff/raydiff/render/safefile"
	"github.com/raydiff/raydiff/render/verdict"
	"github.com/raydiff/raydiff/runner/result"
)

// Append adds the drivers, hosts, workloads and expectations of more to the end
// of a suite or settings file, which it makes if there is none.
func Append(path string, more *result.Suite) (*result.Suite, error) {
	tables, err := Format(more)
	if err != nil {
		return nil, err
	}
	return edit(path, func(text string, _ *result.Suite) (string, error) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			tables = "\n\n" + tables
		} else if text != "" {
			tables = "\n" + tables
		}
		return splice(text, len(text), tables), nil
	})
}

// Ignore adds a rectangle to those that are ignored in one output of a workload.
// output is the name of the file that the workload left.
func Ignore(path, workload, output string, r verdict.Rect) (*result.Suite, error) {
	rect := fmt.Sprintf("[%d, %d, %d, %d]", r.X0, r.Y0, r.X1, r.Y1)
	return edit(path, func(text string, s *result.Suite) (string, error) {
		wi := slices.IndexFunc(s.Workloads, func(w result.Workload) bool { return w.Name == workload })
		if wi < 0 {
			return "", fmt.Errorf("%s has no workload named %q", path, workload)
		}
		w, at, k := s.Workloads[wi], locate([]byte(text)), key("").at("workload").index(wi)
		oi := slices.IndexFunc(w.Outputs, func(o result.Output) bool { return doublestar.MatchUnvalidated(o.Name(), output) })
		table, list := at[k.at("output").index(oi)], at[k.at("output").index(oi).at("ignore")]
		switch {
		case !at[k].header || oi >= 0 && !table.header:
			return "", fmt.Errorf("%s:%d: the table is inline; add %s to its ignore list by hand", path, at.line(k), rect)
		case oi < 0:
			return splice(text, lineEnd(text, at.end(k)), fmt.Sprintf("\n\n  [[workload.output]]\n  file = %q\n  ignore = [%s]", output, rect)), nil
		case list == nil:
			return splice(text, lineEnd(text, table.end), "\n"+indentAt(text, table.end)+"ignore = ["+rect+"]"), nil
		case list.lastItem == 0:
			return splice(text, list.end-1, rect), nil
		}
		return splice(text, pastBracket(text, list.lastItem), ", "+rect), nil
	})
}

// edit changes a file's text, and saves it only if it is still a valid suite.
func edit(path string, change func(text string, s *result.Suite) (string, error)) (*result.Suite, error) {
	text, err := ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s, err := Parse(path, text)
	if err != nil {
		return nil, err
	}
	if text, err = change(text, s); err != nil {
		return nil, err
	}
	if s, err = Parse(path, text); err != nil {
		return nil, fmt.Errorf("the change was not saved: %w", err)
	}
	return s, safefile.WriteBytes(path, []byte(text))
}

// splice inserts more at an offset, with the line ends that text uses.
func splice(text string, at int, more string) string {
	if strings.Contains(text, "\r\n") {
		more = strings.ReplaceAll(more, "\n", "\r\n")
	}
	return text[:at] + more + text[at:]
}

func lineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

func indentAt(text string, at int) string {
	line := text[strings.LastIndexByte(text[:at], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// pastBracket returns the offset just past the next ] that is not in a comment.
func pastBracket(text string, at int) int {
	for {
		at += strings.IndexAny(text[at:], "#]")
		if text[at] == ']' {
			return at + 1
		}
		at = lineEnd(text, at)
	}
}
