// Package icon is raydiff's icon: a lit sphere, and its other half as a heat map.
package icon

import _ "embed"

// PNG is raydiff.svg drawn at 256 by 256.
//
//go:embed raydiff.png
var PNG []byte
