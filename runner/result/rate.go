package result

import (
	"fmt"
	"math"
	"strconv"
)

// Rate is a count of failures among attempts.
type Rate struct{ Failures, Attempts int }

// Rate returns the cell's failure rate.
func (c *Cell) Rate() Rate { return Rate{c.Failures, c.Attempts} }

// Interval is the 95% Wilson score interval of the true rate.
func (r Rate) Interval() (low, high float64) {
	if r.Attempts == 0 {
		return 0, 1
	}
	const z = 1.959964
	n := float64(r.Attempts)
	p := float64(r.Failures) / n
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max(0, (centre-spread)/(1+z*z/n)), min(1, (centre+spread)/(1+z*z/n))
}

// RuledOut is the rate above which this many clean attempts happen less than one time in twenty.
func (r Rate) RuledOut() float64 { return 1 - math.Pow(0.05, 1/float64(r.Attempts)) }

// String gives "5 of 100 (95%: 2.2 to 11.2%)".
func (r Rate) String() string {
	low, high := r.Interval()
	return fmt.Sprintf("%d of %d (95%%: %s to %s%%)", r.Failures, r.Attempts, Percent(low), Percent(high))
}

// Percent prints a share from 0 to 1 as a number of percent, with enough digits to show a rare event.
func Percent(share float64) string {
	if share > 1e-9 && share < 0.001 {
		return strconv.FormatFloat(100*share, 'g', 2, 64)
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64)
}
