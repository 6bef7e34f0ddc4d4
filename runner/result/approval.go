package result

import "time"

// Approval is one act of making outputs the references, kept so that it can be undone.
type Approval struct {
	ID    int64         `json:"id"`
	Time  time.Time     `json:"time"`
	Run   string        `json:"run"`
	Files []Replacement `json:"files"`
}

// Replacement is one reference file that an Approval wrote.
type Replacement struct {
	Cell CellKey `json:"cell"`
	Path string  `json:"path"`
	Old  File    `json:"old,omitzero"` // zero when there was none
	New  File    `json:"new"`
}
