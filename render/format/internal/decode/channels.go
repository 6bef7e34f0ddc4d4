package decode

import (
	"strconv"

	"github.com/raydiff/raydiff/render/picture"
)

// ChannelNames names the channels of a format that only counts them. After R, G, B and A come channel4 and so on.
func ChannelNames(count int) []string {
	names := picture.ColourNames(min(count, 4))
	for i := 4; i < count; i++ {
		names = append(names, "channel"+strconv.Itoa(i))
	}
	return names
}

// UsualTransfer is the curve that samples of a type have where the format does not say.
func UsualTransfer(typ picture.Type) picture.Transfer {
	if typ == picture.Uint8 || typ == picture.Uint16 {
		return picture.SRGB
	}
	return picture.Linear
}
