package main

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/disintegration/imaging"

	"github.com/raydiff/raydiff/render/safefile"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/workload"
)

// The folders hold this many pairs of small pictures.
const smallPairs, smallSide = 500, 256

// imageJobs compare two renders of one scene, with different seeds, so that
// most pixels differ and every test of the verdict has work to do.
func imageJobs() []job {
	pfm := []input{{"ref.pfm", frame(1)}, {"got.pfm", frame(2)}}
	as := func(ending string, options ...string) []input {
		return append(pfm[:2:2], input{"ref" + ending, converted("ref.pfm", options)}, input{"got" + ending, converted("got.pfm", options)})
	}
	pngs := as(".png", "--colorconvert", "linear", "sRGB", "-d", "uint8")
	odiff := odiffBinary()
	var loop [][]string
	for i := range smallPairs {
		loop = append(loop, []string{odiff, filepath.Join("ref", smallName(i)), filepath.Join("got", smallName(i))})
	}
	one := func(argv ...string) [][]string { return [][]string{argv} }
	exr := func(codec string) job {
		ref, got := "ref-"+codec+".exr", "got-"+codec+".exr"
		inputs := as("-"+codec+".exr", "-d", "half", "--compression", codec)
		return job{"exr-" + codec, "4K EXR, half, " + codec, inputs, []string{"diff", ref, got}, one("idiff", ref, got), 0.5, 300}
	}
	return []job{
		{"png", "4K PNG, verdict", pngs, []string{"diff", "ref.png", "got.png"}, one(odiff, "ref.png", "got.png"), 1, 300},
		{"png-picture", "4K PNG, verdict and picture", pngs, []string{"diff", "ref.png", "got.png", "-o", "ours.png"},
			one(odiff, "ref.png", "got.png", "theirs.png"), 0.5, 300},
		exr("zip"),
		exr("piz"),
		{"pfm", "4K PFM", pfm, []string{"diff", "ref.pfm", "got.pfm"}, one("idiff", "ref.pfm", "got.pfm"), 0.2, 0},
		{"png-flip", "4K PNG, verdict and FLIP", pngs, []string{"diff", "ref.png", "got.png", "--flip"}, one("idiff", "ref.png", "got.png"), 0.9, 300},
		{"folders", fmt.Sprintf("%d pairs of %dx%[2]d PNG", smallPairs, smallSide),
			append(pngs[:4:4], input{"ref", crops("ref.png")}, input{"got", crops("got.png")}), []string{"diff", "ref", "got"}, loop, 0.25, 0},
	}
}

// odiffBinary looks behind npm's launcher, so that Node's start is not held against odiff.
func odiffBinary() string {
	if launcher, err := exec.LookPath("odiff"); err == nil {
		script, _ := filepath.EvalSymlinks(launcher)
		for _, pattern := range []string{"../node_modules/@odiff/*/odiff", "../../@odiff/*/odiff"} {
			if found, _ := filepath.Glob(filepath.Join(filepath.Dir(script), pattern)); len(found) == 1 {
				return found[0]
			}
		}
	}
	return "odiff"
}

// frame renders the built-in spheres at 3840x2160, as PFM.
func frame(seed uint32) func(string) error {
	return func(path string) error {
		spheres, ok := workload.Find("spheres")
		if !ok {
			return errors.New("there is no built-in workload called spheres")
		}
		return safefile.Write(path, spheres.Reference(result.Params{Width: 3840, Height: 2160, Samples: 4, Seed: seed})[0].Write)
	}
}

// converted has OpenImageIO write a neighbouring file in another format, so that raydiff does not read its own encoders' work.
func converted(source string, options []string) func(string) error {
	return func(path string) error {
		cmd := exec.Command("oiiotool", append(append([]string{source}, options...), "-o", path)...)
		cmd.Dir, cmd.Stderr = filepath.Dir(path), os.Stderr
		return cmd.Run()
	}
}

func smallName(i int) string { return fmt.Sprintf("%03d.png", i) }

// crops cuts a folder of small pictures from all over a neighbouring one.
func crops(source string) func(string) error {
	return func(folder string) error {
		whole, err := imaging.Open(filepath.Join(filepath.Dir(folder), source))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		const across, down = 25, smallPairs / 25
		room := whole.Bounds().Size().Sub(image.Pt(smallSide, smallSide))
		for i := range smallPairs {
			corner := image.Pt(i%across*room.X/across, i/across*room.Y/down)
			crop := imaging.Crop(whole, image.Rect(0, 0, smallSide, smallSide).Add(corner))
			if err := safefile.Write(filepath.Join(folder, smallName(i)), func(w io.Writer) error { return png.Encode(w, crop) }); err != nil {
				return err
			}
		}
		return nil
	}
}
