package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"math"

	"github.com/raydiff/raydiff/render/format"
	"github.com/raydiff/raydiff/render/format/png"
	"github.com/raydiff/raydiff/render/plain"
	"github.com/raydiff/raydiff/render/view"
	"github.com/raydiff/raydiff/runner/report/figure"
	"github.com/raydiff/raydiff/runner/result"
)

// A page stays under 25 MB, GitHub's limit, with its pictures grown by a third in base 64.
const (
	notableBytes, otherBytes     = 11 << 20, 2 << 20 // of encoded pictures
	notableViewers, otherViewers = 120, 48
	// otherInput bounds the files that are decoded only to show a good cell.
	otherInput = 96 << 20
)

// viewer shows one output, as panes that share their zoom.
type viewer struct {
	Name, Note, Limit string
	Size              image.Point
	NonFinite         bool
	// Panes are reference, result and difference; or one picture alone; or none, and Note says why.
	Panes   []pane
	Regions []figure.Region

	judgement *result.Judgement
	single    result.File // shown in place of a judgement
	labels    [2]string
	budget    int // bytes
}

// Result is the pane that shows what the cell made.
func (v *viewer) Result() pane { return v.Panes[len(v.Panes)/2] }

// pane is a picture of a whole image, under any exact patches of it.
type pane struct {
	Role, Label string
	Layers      []layer
}

type layer struct {
	Bounds image.Rectangle
	Image  *pageImage
}

// pageImage is an encoded picture, which the page holds once however often it shows it.
type pageImage struct {
	ID    string
	mime  string
	bytes []byte
}

// Attribute is the picture as an element's href. It is made here because the template would spell every + in five bytes.
func (m *pageImage) Attribute() template.HTMLAttr {
	return template.HTMLAttr(`href="data:` + m.mime + ";base64," + base64.StdEncoding.EncodeToString(m.bytes) + `"`)
}

// addViewers gives the cells their viewers, as many and as fine as the page has room for.
func (r *Report) addViewers(ctx context.Context, cells []*pageCell) ([]*pageImage, error) {
	var notable, others []*viewer
	var input int64
	for _, c := range cells {
		for i, v := range r.viewersOf(c.entry) {
			switch wanted := c.Open && (i == 0 || v.judgement == nil || !v.judgement.Comparison.Verdict.Passes()); {
			case wanted && len(notable) < notableViewers:
				notable = append(notable, v)
			case wanted:
				v.Note = "Not shown, to keep this page small. A report on fewer cells has it."
			case len(others) < otherViewers && input+v.input() <= otherInput:
				others, input = append(others, v), input+v.input()
			default:
				continue
			}
			c.Viewers = append(c.Viewers, v)
		}
	}
	spare := otherBytes
	if len(notable) == 0 {
		spare += notableBytes
	}
	group, ctx := decoders(ctx)
	start := func(viewers []*viewer, budget int) {
		for _, v := range viewers {
			v.budget = budget / len(viewers)
			group.Go(func() error {
				if ctx.Err() == nil {
					r.fill(v)
				}
				return ctx.Err()
			})
		}
	}
	start(notable, notableBytes)
	start(others, spare)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return distinctImages(append(notable, others...)), nil
}

func (v *viewer) input() int64 {
	if v.judgement == nil {
		return v.single.Size
	}
	return v.judgement.Output.Size + v.judgement.Reference.Size
}

func (r *Report) viewersOf(e *entry) (viewers []*viewer) {
	for _, j := range e.judgements() {
		if r.isImage(j) {
			viewers = append(viewers, &viewer{Name: plain.Line(j.Output.Name), judgement: j, labels: [2]string{"Reference", "Result"}})
		}
	}
	for _, j := range keep(e.changedOutputs(), r.isImage) {
		viewers = append(viewers, &viewer{Name: plain.Line(j.Output.Name) + ", before and after", judgement: j, labels: [2]string{"Before", "After"}})
	}
	for _, v := range e.Variations {
		if v.Map.Hash != "" {
			viewers = append(viewers, &viewer{Name: plain.Line(v.Output) + ": where it varies", single: v.Map})
		}
	}
	return viewers
}

// fill draws a viewer's panes, or notes why it cannot.
func (r *Report) fill(v *viewer) {
	draw := r.drawPair
	if v.judgement == nil {
		draw = r.drawSingle
	}
	if err := draw(v); err != nil {
		v.Panes, v.Note = nil, r.notShown(err)
	}
}

func (r *Report) notShown(err error) string {
	return "Not shown: " + plain.Line(r.redactor.Text(err.Error()))
}

func (r *Report) drawSingle(v *viewer) error {
	src, err := r.source(v.single)
	if err != nil {
		return err
	}
	m, err := format.Open(src.Path, nil)
	if err != nil {
		return err
	}
	defer m.Close()
	v.Panes = []pane{{Role: "got", Label: "Brighter where more attempts differ"}}
	return v.encode(view.NewPicture(m).Toned(view.Tone{}))
}

func (r *Report) drawPair(v *viewer) error {
	j := v.judgement
	pair, err := r.openPair(j)
	if err != nil {
		return err
	}
	defer pair.Close()
	scene := sceneOf(pair, j)
	v.Name, v.NonFinite = join(", ", v.Name, plain.Line(r.layerNote(scene))), hasNonFinite(j)
	got := pane{Role: "got", Label: v.labels[1]}
	if j.Reference.Hash == "" {
		v.Panes = []pane{got}
		return v.encode(scene.Got.Toned(view.Tone{}))
	}
	v.Panes = []pane{{Role: "ref", Label: v.labels[0]}, got, {Role: "diff", Label: "Difference"}}
	if !j.Comparison.Verdict.Passes() {
		v.Regions = regionsOf(j, scene)
	}
	for i, region := range v.Regions {
		v.Regions[i].Caption = plain.Line(region.Caption)
	}
	limit := scene.Difference.Limit()
	v.Limit = fmt.Sprintf("%.3g", limit)
	return v.encode(scene.Ref.Toned(view.Tone{}), scene.Got.Toned(view.Tone{}), scene.Difference.Coloured(view.Heat, limit))
}

// encode gives each pane every pixel if the budget allows. Otherwise each gets a
// reduced picture, and exact patches where the findings are.
func (v *viewer) encode(painters ...view.Painter) error {
	v.Size = painters[len(painters)-1].Size()
	whole, pixels := image.Rectangle{Max: v.Size}, float64(v.Size.X)*float64(v.Size.Y)
	// A picture seldom takes less than half a byte for each pixel, or more than 3, or as a JPEG more than 1.
	if pixels*float64(len(painters))/2 <= float64(v.budget) {
		if size, err := v.addLayer(painters, whole, 1, true); err != nil || size <= v.budget {
			return err
		}
		v.dropLayers()
	}
	share := float64(v.budget) / float64(len(painters))
	if len(v.Regions) > 0 {
		share /= 2
	}
	scale := min(1, math.Sqrt(min(2*share, 2<<20)/pixels))
	for ; ; scale *= 0.7 {
		size, err := v.addLayer(painters, whole, scale, false)
		if err != nil {
			return err
		}
		if float64(size) <= share*float64(len(painters)) || scale*scale*pixels < 64*64 {
			break
		}
		v.dropLayers()
	}
	v.Note = fmt.Sprintf("Compressed with loss%s to keep this page small%s.",
		when(scale < 1, fmt.Sprintf(" and reduced to %.0f%%", 100*scale)), when(len(v.Regions) > 0, "; exact at the marked regions"))
	for _, region := range v.Regions {
		side := min(512, int(math.Sqrt(share/3/float64(len(v.Regions)))))
		if _, err := v.addLayer(painters, figure.Around(region.Bounds, whole, image.Pt(side, side)), 1, true); err != nil {
			return err
		}
	}
	return nil
}

// addLayer adds the same part to each pane, and returns the bytes that they take.
func (v *viewer) addLayer(painters []view.Painter, part image.Rectangle, scale float64, exact bool) (size int, err error) {
	for i, p := range painters {
		var data bytes.Buffer
		m, mime := view.Crop(p, part, scale), "image/png"
		if exact {
			err = png.Encode(&data, m)
		} else {
			mime, err = "image/jpeg", jpeg.Encode(&data, m, &jpeg.Options{Quality: 85})
		}
		if err != nil {
			return 0, err
		}
		v.Panes[i].Layers = append(v.Panes[i].Layers, layer{part, &pageImage{mime: mime, bytes: data.Bytes()}})
		size += data.Len()
	}
	return size, nil
}

func (v *viewer) dropLayers() {
	for i := range v.Panes {
		v.Panes[i].Layers = nil
	}
}

// distinctImages numbers the viewers' pictures, and makes equal ones the same.
func distinctImages(viewers []*viewer) (images []*pageImage) {
	seen := map[[sha256.Size]byte]*pageImage{}
	for _, v := range viewers {
		for _, p := range v.Panes {
			for i, l := range p.Layers {
				sum := sha256.Sum256(l.Image.bytes)
				if seen[sum] == nil {
					seen[sum], images = l.Image, append(images, l.Image)
					l.Image.ID = fmt.Sprint("image-", len(images))
				}
				p.Layers[i].Image = seen[sum]
			}
		}
	}
	return images
}

// legendColours are steps along the difference's ramp, then the colours of NaN and infinity.
func legendColours() (colours []string) {
	const steps = 32
	hex := func(r, g, b uint8) string { return fmt.Sprintf("#%02x%02x%02x", r, g, b) }
	for i := range steps {
		c := view.Heat.At(float64(i) / (steps - 1))
		colours = append(colours, hex(c.R, c.G, c.B))
	}
	nan, inf := view.NaNColour, view.InfColour
	return append(colours, hex(nan.R, nan.G, nan.B), hex(inf.R, inf.G, inf.B))
}
