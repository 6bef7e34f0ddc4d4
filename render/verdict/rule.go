package verdict

// Tolerance bounds the difference between two values. A pair passes when it is
// within any one of the limits that are set. Integers in dumps ignore it.
type Tolerance struct {
	Exact bool     `json:"exact,omitempty"`
	Abs   *float64 `json:"abs,omitempty"` // |got-ref| <= Abs
	Rel   *float64 `json:"rel,omitempty"` // |got-ref| <= Rel * |ref|
	ULP   *uint64  `json:"ulp,omitempty"` // at most this many representable steps apart
}

// Explicit reports whether t replaces the automatic rule.
func (t Tolerance) Explicit() bool { return t.Exact || t.Abs != nil || t.Rel != nil || t.ULP != nil }

// FieldRule is the rule for one field, column or array of a dump.
type FieldRule struct {
	Tolerance
	// Unjudged values are counted and shown, but never fail.
	Unjudged bool `json:"unjudged,omitempty"`
	// Source cites where the limit comes from, such as a specification's section.
	Source string `json:"source,omitempty"`
}

// Rule says how two outputs are compared. The zero Rule is the automatic one.
type Rule struct {
	Tolerance
	// Raw describes files that have no header.
	Raw *Layout `json:"raw,omitempty"`

	// Noisy accepts a grainy image against a converged reference.
	Noisy bool `json:"noisy,omitempty"`
	// AllowShare is the share of pixels, from 0 to 1, that may exceed Tolerance.
	AllowShare float64 `json:"allow_share,omitempty"`
	// MaxFlip is a limit on mean FLIP.
	MaxFlip *float64 `json:"max_flip,omitempty"`
	Ignore  []Rect   `json:"ignore,omitempty"`
	// Mask is the path of an image whose non-zero pixels are ignored.
	Mask string `json:"mask,omitempty"`
	// Channels are globs that choose channels by name; none means all.
	Channels []string `json:"channels,omitempty"`
	// Flip and SSIM ask for those metrics. PPD is FLIP's pixels per degree, 0 for its default.
	Flip bool    `json:"flip,omitempty"`
	SSIM bool    `json:"ssim,omitempty"`
	PPD  float64 `json:"ppd,omitempty"`

	// Fields replaces Tolerance for the fields whose names match a key, a glob.
	Fields map[string]FieldRule `json:"fields,omitempty"`
	// IgnoreLines are regular expressions; the lines of a text dump that match one are left out.
	IgnoreLines []string `json:"ignore_lines,omitempty"`
	// Float32 says that a text dump's floats are float32, so that ULPs count in that type.
	Float32 bool `json:"float32,omitempty"`
}

// Layout is the type and shape of a headerless file, in row-major order.
type Layout struct {
	// Type is a NumPy name such as "float32" or "uint8".
	Type      string `json:"type"`
	BigEndian bool   `json:"big_endian,omitempty"`
	// Shape is height, width and optionally channels for an image. A dump may have none.
	Shape []int `json:"shape,omitempty"`
	// Image says that the file is a picture, not a dump.
	Image bool `json:"image,omitempty"`
}
