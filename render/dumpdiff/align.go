package dumpdiff

import "slices"

// Scores of an alignment, in rows that pass. A gap must win back its cost
// within nearRows rows; with no evidence, rows stay paired in order.
const (
	nearRows = 32
	gapOpen  = 1.5
	gapRow   = 0.05
	// lengthBonus favours the gap that the lengths of the two texts call for.
	lengthBonus = 1
	unrelated   = -1
)

// aligner holds the plan for getting two texts back in step. Alignment decides
// only how a failure is described: it is sought for no row that passes.
type aligner struct {
	// planned says that rows are paired until one side reaches target, and the other's are then a gap.
	planned bool
	target  position
	// textQuiet and valueQuiet are the rows before which other text, and other values, start no search.
	textQuiet, valueQuiet int
	// fruitless and fruitlessFar count the searches that found no gap, so that they grow rare.
	fruitless, fruitlessFar int
	ref, got                []row
}

// gap returns the mark of the next row if it has no partner, and otherwise equalMark.
func (al *aligner) gap(a, b *row) mark {
	refDone, gotDone := a.ended(), b.ended()
	if al.planned && !refDone && !gotDone {
		refDone, gotDone = a.at.offset >= al.target.ref.offset, b.at.offset >= al.target.got.offset
		al.planned = !refDone || !gotDone
	}
	switch {
	case refDone == gotDone:
		return equalMark
	case gotDone:
		return missingMark
	default:
		return extraMark
	}
}

// inGap reports whether a planned gap is under way. A chunk does not end in one.
func (al *aligner) inGap(a, b *row) bool { return al.planned && al.gap(a, b) != equalMark }

// realign is called for two rows that fail. It reports whether it has looked
// ahead, in which case the rows must be taken afresh under its plan.
func (c *chunk) realign(a, b *row, changed bool) bool {
	al := &c.aligner
	if al.planned || c.rows < al.textQuiet || !changed && c.rows < al.valueQuiet {
		return false
	}
	al.textQuiet = c.rows + 1
	if !changed && c.isolated(a, b) {
		return true
	}
	al.ref, al.got = c.ref.window(al.ref, a.at, nearRows), c.got.window(al.got, b.at, nearRows)
	near := c.searchNear(al.ref, al.got, c.surplus(a, b))
	al.target, al.planned = near.target, near.gapped
	if near.score < 0.75*float64(min(len(al.ref), len(al.got))) && al.fruitlessFar < farSearches && max(len(al.ref), len(al.got)) == nearRows {
		if target, ok := c.searchFar(position{a.at, b.at}, near.score, c.surplus(a, b)); ok {
			al.target, al.planned = target, true
		} else {
			al.fruitlessFar++
		}
	}
	if !al.planned {
		al.fruitless++
		al.textQuiet, al.valueQuiet = c.rows+nearRows/2, c.rows+nearRows/2<<min(al.fruitless/2, 10)
	}
	return true
}

// isolated reports whether a failure of values is plainly in place: the next
// rows pass, and where the texts' lengths differ, they do not merely repeat.
func (c *chunk) isolated(a, b *row) bool {
	al := &c.aligner
	al.ref, al.got = c.ref.window(al.ref, a.next, 1), c.got.window(al.got, b.next, 1)
	if len(al.ref) == 0 || len(al.got) == 0 {
		return len(al.ref) == len(al.got)
	}
	return c.likeness(&al.ref[0], &al.got[0]) == 1 && (c.surplus(a, b) == 0 || c.likeness(&al.ref[0], b) < 1 && c.likeness(a, &al.got[0]) < 1)
}

// surplus is how many more lines the result has left than the reference.
func (c *chunk) surplus(a, b *row) int64 {
	return c.got.lines.total() - b.at.line - (c.ref.lines.total() - a.at.line)
}

// window reads up to n rows, reusing the memory of rows.
func (s *side) window(rows []row, at cursor, n int) []row {
	rows = slices.Grow(rows[:0], n)[:n]
	for i := range rows {
		if s.read(&rows[i], at); rows[i].ended() {
			return rows[:i]
		}
		at = rows[i].next
	}
	return rows
}

// likeness scores a pairing of rows: 1 if it passes, less by the values that
// fail, and below 0 for rows whose text has little in common.
func (c *chunk) likeness(a, b *row) float64 {
	if !c.layout.pairable(a, b) {
		return -nearRows
	}
	m := c.measure(a, b)
	if !m.fails() {
		return 1
	}
	var good, all float64
	for i, l := range c.links {
		if l.kind == equalText && m != changedMark {
			continue
		}
		if all++; l.kind != unequalText && (l.kind != unequalNumbers || !c.deltas[i].fails) {
			good++
		}
	}
	if m == changedMark {
		return unrelated + 1.4*good/all
	}
	return 0.6 * good / all
}

// nearPlan is the best alignment of two windows.
type nearPlan struct {
	score  float64
	gapped bool     // it has a gap near its start
	target position // where that gap ends
}

// The moves of an alignment.
const (
	pairMove = iota
	missingMove
	extraMove
)

// path is the best way to some pair of rows that ends in a given move.
type path struct {
	score float64
	// pairs precede the first gap, which ends at the rows ref and got. Both are 0 if there is none.
	pairs, ref, got int8
	closed          bool // a pair has followed that gap
}

func (p path) then(move, i, j int, gain float64) path {
	p.score += gain
	gapped := p.ref > 0 || p.got > 0
	switch {
	case move == pairMove && gapped:
		p.closed = true
	case move == pairMove:
		p.pairs++
	case !p.closed:
		p.ref, p.got = int8(i), int8(j)
	}
	return p
}

// searchNear aligns two windows with affine gap costs (Gotoh, 1982), from
// their first rows to the last row of either.
func (c *chunk) searchNear(ref, got []row, surplus int64) nearPlan {
	if len(ref) < nearRows && len(got) < nearRows {
		surplus = int64(len(got) - len(ref))
	}
	none := path{score: -1e9}
	var above, current [nearRows + 1][3]path
	best, inOrder := none, 0.0
	for i := 0; i <= len(ref); i++ {
		for j := 0; j <= len(got); j++ {
			cell := [3]path{none, none, none}
			switch {
			case i > 0 && j > 0:
				gain := c.likeness(&ref[i-1], &got[j-1])
				cell[pairMove] = bestOf(above[j-1], -1).then(pairMove, i, j, gain)
				inOrder += gain * float64(bit(i == j))
			case i == 0 && j == 0:
				cell[pairMove] = path{}
			}
			if i > 0 {
				cell[missingMove] = bestOf(above[j], missingMove).then(missingMove, i, j, -gapRow)
			}
			if j > 0 {
				cell[extraMove] = bestOf(current[j-1], extraMove).then(extraMove, i, j, -gapRow)
			}
			current[j] = cell
			if end := bestOf(cell, -1); (i == len(ref) || j == len(got)) && end.pairs+int8(bit(end.closed)) > 0 {
				if end.score += lengthScore(int64(j-i), surplus); end.score > best.score {
					best = end
				}
			}
		}
		above = current
	}
	// Few distinct values match by chance when shifted. In texts of one length, only a clean match counts.
	if rows := float64(min(len(ref), len(got))); surplus == 0 && inOrder > 0.25*rows && rows-best.score > 0.25*(rows-inOrder)+2*gapOpen+1 {
		return nearPlan{score: inOrder}
	}
	if best.ref == 0 && best.got == 0 || best.pairs >= nearRows/2 {
		return nearPlan{score: best.score}
	}
	return nearPlan{best.score, true, position{startOf(ref, int(best.ref)), startOf(got, int(best.got))}}
}

// bestOf returns the best of three paths, charging for a new gap unless gap is -1.
func bestOf(paths [3]path, gap int) path {
	var best path
	for move, p := range paths {
		if gap >= 0 && move != gap {
			p.score -= gapOpen
		}
		if move == 0 || p.score > best.score {
			best = p
		}
	}
	return best
}

// lengthScore rates a shift of the result by what the texts' lengths call for.
func lengthScore(shift, surplus int64) float64 {
	switch {
	case shift == surplus:
		return lengthBonus
	case shift*surplus < 0 || shift*shift > surplus*surplus:
		return -lengthBonus
	default:
		return 0
	}
}

func startOf(rows []row, i int) cursor {
	if i == len(rows) {
		return rows[i-1].next
	}
	return rows[i].at
}
