package decode

import "slices"

// IsText reports whether head has no control characters but white space and escape.
func IsText(head []byte) bool {
	return !slices.ContainsFunc(head, func(c byte) bool { return c < '\t' || c > '\r' && c < ' ' && c != 0x1b })
}
