package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/raydiff/raydiff/runner/report"
	"github.com/raydiff/raydiff/runner/result"
)

func (f *fixture) rows(form report.Form) [][]string {
	f.Helper()
	rows, err := csv.NewReader(strings.NewReader(f.written(form))).ReadAll()
	f.must(err)
	return rows
}

func TestCSVHoldsNoFormula(t *testing.T) {
	f := newFixture(t)
	names := []string{"=cmd|' /C calc'!A0", "+1+1", "-inf", "@SUM(A1)", "\t=1", "-2.5e-3", `a,"b"`}
	for _, name := range names {
		f.broken(name, "hip/0", result.Crash, name)
	}
	var got []string
	for _, row := range f.rows(report.CellsCSV)[1:] {
		got = append(got, row[0])
	}
	if want := []string{"'=cmd|' /C calc'!A0", "'+1+1", "'-inf", "'@SUM(A1)", "'=1", "-2.5e-3", `a,"b"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDifferingValues(t *testing.T) {
	f := newFixture(t)
	f.cell("dump", "cpu", f.judged(f.file("d.txt", "mass 1.250000\ncount 2\n"), f.file("d.txt", "mass 1.250000\ncount -6\n")))
	f.cell("image", "cpu", f.judged(f.file("i.pgm", "P2 2 2 200\n0 0\n100 0\n"), f.file("i.pgm", "P2 2 2 200\n0 0\n150 0\n")))
	rows := f.rows(report.ValuesCSV)
	if len(rows) != 3 {
		t.Fatalf("the rows are %q", rows)
	}
	if got := rows[1]; got[4] != "count" || !slices.Equal(got[6:11], []string{"2", "2", "-6", "8", "4"}) || got[12] != "true" {
		t.Errorf("the dump's row is %q", got)
	}
	if got := rows[2][4:11]; !slices.Equal(got, []string{"Y", "(0,1)", "", "0.5", "0.75", "0.25", "0.5"}) {
		t.Errorf("the image's row is %q", got)
	}
	var values []struct{ Workload, Got string }
	f.must(json.Unmarshal([]byte(f.written(report.ValuesJSON)), &values))
	if len(values) != 2 || values[0].Got != "-6" || values[1].Workload != "image" {
		t.Errorf("the JSON has %+v", values)
	}

	f = newFixture(t)
	f.cell("none", "cpu")
	if got := f.written(report.ValuesJSON); got != "[]\n" {
		t.Errorf("no values give %q", got)
	}
}

func TestCellsJSONHasFailuresFirst(t *testing.T) {
	f := usual(t)

	var got struct{ Cells []result.Cell }
	f.must(json.Unmarshal([]byte(f.written(report.CellsJSON)), &got))
	if len(got.Cells) != 3 || got.Cells[0].Status != result.Fail || got.Cells[2].CellKey != f.run.Cells[0].CellKey {
		t.Errorf("the cells are %+v", got.Cells)
	}
}

func TestJUnitFailsWhatARunFails(t *testing.T) {
	const text = `]]></testcase><a b="c">&amp;`
	f := newFixture(t)
	for _, status := range result.Statuses {
		f.broken(string(status), "hip/0", status, text).Stderr = f.file("stderr", text+"\x00\xff")
	}
	type problem struct {
		Message string `xml:"message,attr"`
	}
	var got struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name    result.Status `xml:"name,attr"`
			Failure []problem     `xml:"failure"`
			Error   []problem     `xml:"error"`
			Stderr  string        `xml:"system-err"`
		} `xml:"testsuite>testcase"`
	}
	f.must(xml.Unmarshal([]byte(f.written(report.JUnit)), &got))
	if got.Tests != 11 || len(got.Cases) != 11 || got.Failures != 4 || got.Errors != 4 || got.Skipped != 2 {
		t.Errorf("the counts are %+v", got)
	}
	for _, c := range got.Cases {
		problems := slices.Concat(c.Failure, c.Error)
		if bad := len(problems) == 1 && problems[0].Message == text && strings.HasPrefix(c.Stderr, text); bad == c.Name.Good() {
			t.Errorf("got %+v", c)
		}
	}
}
