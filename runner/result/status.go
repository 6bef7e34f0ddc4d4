package result

// Status is the standing of a cell, or of one attempt at it.
type Status string

// The statuses. Flaky, KnownFail, UnexpectedPass and NotRun belong to cells only.
const (
	Pass           Status = "pass"
	KnownFail      Status = "known-fail"
	Skip           Status = "skip"
	Fail           Status = "fail"
	Crash          Status = "crash"
	Timeout        Status = "timeout"
	Error          Status = "error" // did not build or start
	Flaky          Status = "flaky"
	UnexpectedPass Status = "unexpected-pass"
	New            Status = "new" // no reference yet
	NotRun         Status = "not-run"
)

// Statuses lists every status, the most alarming first.
var Statuses = []Status{Crash, Timeout, Fail, Flaky, Error, UnexpectedPass, New, NotRun, KnownFail, Skip, Pass}

// Good reports whether s needs nobody's attention.
func (s Status) Good() bool { return s == Pass || s == KnownFail || s == Skip }

// Failed reports whether the workload ran and went wrong. These count in failure rates.
func (s Status) Failed() bool { return s == Fail || s == Crash || s == Timeout }
