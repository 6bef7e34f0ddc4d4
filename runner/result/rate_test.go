package result

import "testing"

// The intervals are worked from Wilson's formula: 0 of n ends at z²/(n+z²).
func TestRate(t *testing.T) {
	for rate, want := range map[Rate]string{
		{5, 100}: "5 of 100 (95%: 2.2 to 11.2%)",
		{0, 10}:  "0 of 10 (95%: 0.0 to 27.8%)",
		{10, 10}: "10 of 10 (95%: 72.2 to 100.0%)",
	} {
		if got := rate.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := Percent(Rate{0, 300}.RuledOut()); got != "1.0" {
		t.Errorf("300 clean attempts rule out %s%%; the rule of three gives 1.0", got)
	}
}
