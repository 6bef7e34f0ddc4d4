package report_test

import (
	"errors"
	"image"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/raydiff/raydiff/runner/report"
)

// reds counts the pixels of the colour of the fixture's defect.
func reds(m image.Image, within image.Rectangle) (n int) {
	for y := within.Min.Y; y < within.Max.Y; y++ {
		for x := within.Min.X; x < within.Max.X; x++ {
			if r, g, b, _ := m.At(x, y).RGBA(); r > 0xf000 && g < 0x1000 && b < 0x1000 {
				n++
			}
		}
	}
	return n
}

func (f *fixture) decode(data string) image.Image {
	f.Helper()
	m, err := png.Decode(strings.NewReader(data))
	f.must(err)
	return m
}

func TestPictureShowsTheDefectTwiceInTheResultsColumn(t *testing.T) {
	f := usual(t)
	m := f.decode(f.written(report.Picture))
	w, h := m.Bounds().Dx(), m.Bounds().Dy()
	whole, crop := reds(m, image.Rect(w/3, 0, 2*w/3, h/2)), reds(m, image.Rect(w/3, h/2, 2*w/3, h))
	if whole == 0 || crop < 4*whole || reds(m, m.Bounds()) != whole+crop {
		t.Errorf("%d red pixels in the result, %d in its crop, %d in all", whole, crop, reds(m, m.Bounds()))
	}
}

func TestSheetShowsTheDefectOnItsDriver(t *testing.T) {
	f := usual(t)
	m := f.decode(f.written(report.ContactSheet))
	last := image.Rect(2*m.Bounds().Dx()/3, 0, m.Bounds().Dx(), m.Bounds().Dy())
	if n := reds(m, last); n == 0 || n != reds(m, m.Bounds()) {
		t.Errorf("%d of %d red pixels are in the last of three tiles", n, reds(m, m.Bounds()))
	}
}

func TestPicturesKeepToBugzillasLimit(t *testing.T) {
	f := newFixture(t)
	j := f.judged(f.frame(512, 512, 1, false, nil), f.frame(512, 512, 2, true, nil))
	for _, target := range strings.Split("abcdef", "") {
		f.cell("room", target, j)
	}
	r := f.report(f.subject())
	for _, form := range []report.Form{report.Picture, report.ContactSheet} {
		free, _ := f.save(r, report.Export{Form: form})
		tight, data := f.save(r, report.Export{Form: form, Tracker: report.Bugzilla})
		if m := f.decode(data); free.Size <= 1_000_000 || tight.Size > 1_000_000 || reds(m, m.Bounds()) == 0 {
			t.Errorf("%s has %d bytes for GitHub and %d for Bugzilla", form, free.Size, tight.Size)
		}
	}
}

func TestPicturesOfOddImages(t *testing.T) {
	for _, size := range [][4]int{{1, 1, 1, 1}, {3000, 1, 3000, 1}, {1, 700, 1, 700}, {64, 64, 32, 80}} {
		f := newFixture(t)
		f.cell("w", "cpu", f.judged(f.frame(size[0], size[1], 1, false, nil), f.frame(size[2], size[3], 2, true, nil)))
		for _, form := range []report.Form{report.Picture, report.ContactSheet} {
			if b := f.decode(f.written(form)).Bounds(); b.Dx() < 900 || b.Dy() > 2500 {
				t.Errorf("%s of %v is %v", form, size, b)
			}
		}
		if page := f.written(report.Page); strings.Contains(page, "Not shown") {
			t.Errorf("the page lacks the images of %v", size)
		}
	}
}

func TestDumpsHaveNoPicture(t *testing.T) {
	f := usual(t)
	f.run.Cells = f.run.Cells[2:]
	if err := f.report(f.subject()).Write(t.Context(), io.Discard, report.Export{Form: report.Picture}); !errors.Is(err, report.ErrNoImage) {
		t.Errorf("got %v", err)
	}
}
