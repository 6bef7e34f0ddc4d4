package poison

import (
	"math"
	"testing"
)

func TestEveryPatternMatchesItself(t *testing.T) {
	for _, p := range All() {
		if got, ok := Match32(p.Bits); !ok || got != p {
			t.Errorf("Match32(%#x) = %v, %v", p.Bits, got, ok)
		}
		if got, ok := Match64(p.Wide()); !ok || got != p {
			t.Errorf("Match64(%#x) = %v, %v", p.Wide(), got, ok)
		}
		if _, ok := Match32(p.Bits ^ 1); ok {
			t.Errorf("%#x matches with a bit flipped", p.Bits)
		}
	}
}

func TestValuesAsProgramsPrintThem(t *testing.T) {
	const want = "0xBEBEBEBE: probably uninitialised memory"
	for _, n := range []int64{-1094795586, 3200171710, -4702111234474983746} {
		if p, ok := MatchInteger(uint64(n)); !ok || p.String() != want {
			t.Errorf("MatchInteger(%d) = %v, %v", n, p, ok)
		}
	}
	if p, _ := Match32(math.Float32bits(-0.372548997)); p.String() != want {
		t.Errorf("float32: %v", p)
	}
	if p, _ := Match64(math.Float64bits(-1.8325506472120096e-06)); p.String() != want {
		t.Errorf("float64: %v", p)
	}
	for _, n := range []int64{-1, 0, 4294967295, 0x1BEBEBEBE} {
		if p, ok := MatchInteger(uint64(n)); ok {
			t.Errorf("MatchInteger(%d) = %v", n, p)
		}
	}
}
