package markup

import (
	"fmt"
	"html"
	"strings"
)

// HTML is a fragment of a page, whose own headings take the levels above Below.
type HTML struct{ Below int }

func element(tag, text string) string {
	return "<" + tag + ">" + html.EscapeString(text) + "</" + tag + ">"
}

func elements(tag string, texts []string) string {
	return strings.Join(each(texts, func(text string) string { return element(tag, text) }), "")
}

func (h HTML) heading(level int, text string) string {
	return element(fmt.Sprint("h", h.Below+level), text)
}

func (HTML) paragraph(text string) string { return element("p", text) }

func (HTML) list(items []string) string { return "<ul>" + elements("li", items) + "</ul>" }

func (HTML) facts(facts Facts) string {
	return "<dl>" + lines(facts, func(f Fact) string { return element("dt", f.Label) + element("dd", f.Value) }) + "</dl>"
}

func (HTML) table(t Table) string {
	rows := lines(t.Rows, func(row []string) string { return "<tr>" + elements("td", row) + "</tr>" })
	return `<div class="scroll"><table><thead><tr>` + elements("th", t.Head) + "</tr></thead><tbody>" + rows + "</tbody></table></div>"
}

func (HTML) code(c Code) string {
	return `<pre tabindex="0">` + lines(strings.Split(c.Text, "\n"), func(line string) string {
		if c.Mark != "" && strings.Contains(line, c.Mark) {
			return element("mark", line)
		}
		return html.EscapeString(line)
	}) + "</pre>"
}
