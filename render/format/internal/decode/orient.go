package decode

// Orientation says how a file's lines of pixels lie in the picture.
type Orientation struct {
	// Columns says that each line is a column.
	Columns bool
	// Leftwards and Upwards say that the file starts at the right, or at the bottom.
	Leftwards, Upwards bool
}

// Upright returns the pixels of data, which is lines of length pixels, as rows from the top left.
func (o Orientation) Upright(data []byte, length, lines, pixelBytes int) (rows []byte, width, height int) {
	if o == (Orientation{}) {
		return data, length, lines
	}
	width, height = length, lines
	xStep, yStep, start := 1, length, 0
	if o.Columns {
		width, height, xStep, yStep = lines, length, length, 1
	}
	if o.Leftwards {
		start, xStep = start+(width-1)*xStep, -xStep
	}
	if o.Upwards {
		start, yStep = start+(height-1)*yStep, -yStep
	}
	rows = Alloc(width * height * pixelBytes)
	for y := range height {
		for x := range width {
			copy(rows[(y*width+x)*pixelBytes:][:pixelBytes], data[(start+y*yStep+x*xStep)*pixelBytes:])
		}
	}
	return rows, width, height
}
