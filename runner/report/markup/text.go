package markup

import (
	"strings"
	"text/tabwriter"
	"unicode/utf8"
)

// Text is plain text, for Bugzilla and for logs.
type Text struct{}

func (Text) heading(level int, text string) string {
	rule := "-"
	if level == 1 {
		rule = "="
	}
	return text + "\n" + strings.Repeat(rule, min(72, utf8.RuneCountInString(text)))
}

func (Text) paragraph(text string) string { return text }

func (Text) list(items []string) string {
	return lines(items, func(item string) string { return "- " + item })
}

func (Text) facts(facts Facts) string {
	return lines(facts, func(f Fact) string { return f.Label + ": " + f.Value })
}

func (Text) table(t Table) string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Head}, t.Rows...) {
		_, _ = columns.Write([]byte(strings.Join(row, "\t") + "\n")) // a Builder does not fail
	}
	_ = columns.Flush()
	return lines(strings.Split(out.String(), "\n"), func(line string) string { return strings.TrimRight(line, " ") })
}

func (Text) code(c Code) string { return "    " + strings.ReplaceAll(c.Text, "\n", "\n    ") }
