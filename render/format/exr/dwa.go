package exr

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/raydiff/raydiff/render/format/internal/decode"
	"github.com/raydiff/raydiff/render/format/internal/inflate"
	"github.com/raydiff/raydiff/render/picture"
)

// The numbers that start a DWA chunk, 64 bits each.
const (
	dwaVersion = iota
	dwaOtherSize
	dwaOtherPacked
	dwaACPacked
	dwaDCPacked
	dwaRunsPacked
	dwaRunsSize
	dwaRunsExpanded
	dwaACCount
	dwaDCCount
	dwaACMethod
	dwaFields
)

// How DWA stores a channel.
const (
	schemeOther = iota // deflated
	schemeDCT
	schemeRuns // a plane for each byte, run-length coded and deflated
)

var errBadDWA = errors.New("compressed data is corrupt: bad DWA header")

// dwaRule gives a scheme to the channels of one type whose names end in suffix.
type dwaRule struct {
	suffix     string
	typ        picture.Type
	scheme     int
	colour     int // 0 to 2 for red, green and blue, else -1
	ignoreCase bool
}

// dwaChunk is a chunk taken apart.
type dwaChunk struct {
	*block
	field               [dwaFields]int
	other, ac, dc, runs []byte
	rows                [][][]byte // by channel
	schemes             []int      // by channel
	// groups are the channels of schemeDCT in their stored order: sets of R, G and B, then single ones.
	groups [][]int
}

func decodeDWA(b *block, packed []byte) error {
	d := dwaChunk{block: b, rows: b.planes()}
	if err := d.parse(packed); err != nil {
		return err
	}
	for _, step := range []func() error{d.readOther, d.readRuns, d.readDCT} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *dwaChunk) parse(packed []byte) error {
	if len(packed) < 8*dwaFields+2 {
		return errShort
	}
	for i := range d.field {
		d.field[i] = int(min(le.Uint64(packed[8*i:]), 1<<62))
	}
	if d.field[dwaVersion] != 2 {
		return decode.Unsupported("DWA version %d", d.field[dwaVersion])
	}
	packed = packed[8*dwaFields:]
	var list []byte
	sizes := []int{int(le.Uint16(packed)), d.field[dwaOtherPacked], d.field[dwaACPacked], d.field[dwaDCPacked], d.field[dwaRunsPacked]}
	for i, section := range []*[]byte{&list, &d.other, &d.ac, &d.dc, &d.runs} {
		if sizes[i] > len(packed) {
			return errShort
		}
		*section, packed = packed[:sizes[i]], packed[sizes[i]:]
	}
	rules, ok := parseRules(list[min(2, len(list)):])
	if !ok {
		return errBadDWA
	}
	return d.classify(rules)
}

func parseRules(list []byte) (rules []dwaRule, ok bool) {
	for len(list) > 0 {
		suffix, rest, _ := bytes.Cut(list, []byte{0})
		if len(rest) < 2 || int(rest[1]) >= len(sampleTypes) {
			return nil, false
		}
		rule := dwaRule{string(suffix), sampleTypes[rest[1]], int(rest[0] >> 2 & 3), int(rest[0]>>4) - 1, rest[0]&1 != 0}
		if rule.scheme > schemeRuns || rule.colour > 2 || rule.scheme == schemeDCT && rule.typ == picture.Uint32 {
			return nil, false
		}
		rules, list = append(rules, rule), rest[2:]
	}
	return rules, true
}

func (d *dwaChunk) classify(rules []dwaRule) error {
	d.schemes = make([]int, len(d.channels))
	layers := map[string]*dwaLayer{}
	for i, c := range d.channels {
		name, suffix := picture.SplitName(c.name)
		if layers[name] == nil {
			layers[name] = &dwaLayer{first: i, colours: []int{-1, -1, -1}}
		}
		colour := -1
		for _, rule := range rules {
			if rule.typ == c.typ && (rule.suffix == suffix || rule.ignoreCase && strings.EqualFold(rule.suffix, suffix)) {
				d.schemes[i], colour = rule.scheme, rule.colour
			}
		}
		if colour >= 0 {
			if d.schemes[i] != schemeDCT {
				return errBadDWA
			}
			layers[name].colours[colour] = i
		}
	}
	d.group(layers)
	return nil
}

// dwaLayer has indices of channels: a layer's first, and its R, G and B or -1.
type dwaLayer struct {
	first   int
	colours []int
}

// group puts the layers in the order of their names, as OpenEXR 3.1 does. Version 3.4
// goes by their first channels, and where that is another order the two misread each other's files.
func (d *dwaChunk) group(layers map[string]*dwaLayer) {
	grouped, latest := make([]bool, len(d.channels)), 0
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		first, set := layers[name].first, layers[name].colours
		if slices.Contains(set, -1) || !d.sampledAlike(set) {
			continue
		}
		if first < latest {
			d.layersInDoubt.Store(true)
		}
		d.groups, latest = append(d.groups, set), first
		grouped[set[0]], grouped[set[1]], grouped[set[2]] = true, true, true
	}
	for i, scheme := range d.schemes {
		if scheme == schemeDCT && !grouped[i] {
			d.groups = append(d.groups, []int{i})
		}
	}
}

func (d *dwaChunk) sampledAlike(set []int) bool {
	first := d.channels[set[0]]
	return !slices.ContainsFunc(set, func(i int) bool {
		return d.channels[i].xSampling != first.xSampling || d.channels[i].ySampling != first.ySampling
	})
}

// sizeOf is the number of bytes in the channels of a scheme.
func (d *dwaChunk) sizeOf(scheme int) (size int) {
	for i, rows := range d.rows {
		if d.schemes[i] == scheme && len(rows) > 0 {
			size += len(rows) * len(rows[0])
		}
	}
	return size
}

func (d *dwaChunk) readOther() error {
	src := decode.Resize(&d.bytes, d.sizeOf(schemeOther))
	if len(src) == 0 {
		return nil
	}
	err := inflate.Exact(src, d.other)
	for i, rows := range d.rows {
		if err == nil && d.schemes[i] == schemeOther {
			src, err = copyRows(rows, src)
		}
	}
	return err
}

func (d *dwaChunk) readRuns() error {
	src := decode.Resize(&d.bytes, d.sizeOf(schemeRuns))
	if len(src) == 0 {
		return nil
	}
	if d.field[dwaRunsSize] > 2*len(src) {
		return errBadDWA
	}
	runs := decode.Resize(&d.scratch.runs, d.field[dwaRunsSize])
	if err := inflate.Exact(runs, d.runs); err != nil {
		return err
	}
	if err := expandRuns(src, runs); err != nil {
		return err
	}
	for i, rows := range d.rows {
		size := d.channels[i].typ.Size()
		for plane := 0; plane < size && d.schemes[i] == schemeRuns; plane++ {
			for _, row := range rows {
				for x, v := range src[:len(row)/size] {
					row[x*size+plane] = v
				}
				src = src[len(row)/size:]
			}
		}
	}
	return nil
}

func (d *dwaChunk) readDCT() error {
	squares := 0
	for _, group := range d.groups {
		width, height := d.channels[group[0]].sizeIn(d.rect)
		squares += len(group) * ((width + 7) / 8) * ((height + 7) / 8)
	}
	if squares == 0 {
		return nil
	}
	if d.field[dwaDCCount] != squares || d.field[dwaACCount] > 63*squares {
		return errBadDWA
	}
	c := coefficients{ac: decode.Resize(&d.words, d.field[dwaACCount]), dc: decode.Resize(&d.scratch.runs, 2*squares)}
	if err := d.readAC(c.ac); err != nil {
		return err
	}
	if err := d.unzip(c.dc, d.dc); err != nil {
		return err
	}
	for _, group := range d.groups {
		if err := d.readGroup(group, &c); err != nil {
			return err
		}
	}
	if len(c.ac) > 0 {
		return errLong
	}
	return nil
}

func (d *dwaChunk) readAC(ac []uint16) error {
	const byHuffman, byDeflate = 0, 1
	switch d.field[dwaACMethod] {
	case byHuffman:
		return d.huffman.decode(ac, d.ac)
	case byDeflate:
		src := decode.Resize(&d.bytes, 2*len(ac))
		err := inflate.Exact(src, d.ac)
		for i := range ac {
			ac[i] = le.Uint16(src[2*i:])
		}
		return err
	}
	return errBadDWA
}
