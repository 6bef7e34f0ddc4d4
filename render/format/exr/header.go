// Package exr reads and writes OpenEXR.
package exr

import (
	"encoding/binary"

	"github.com/raydiff/raydiff/render/picture"
)

const (
	magic         = "\x76\x2f\x31\x01"
	version       = 2
	flagLongNames = 0x400
)

var le = binary.LittleEndian

// sampleTypes is indexed by a channel's type code.
var sampleTypes = [...]picture.Type{picture.Uint32, picture.Half, picture.Float32}
