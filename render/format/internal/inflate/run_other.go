//go:build !amd64 || purego

package inflate

func (d *Decoder) run(out []byte, n int) int { return d.runPlain(out, n) }

// Adler carries an Adler-32 sum, which starts at 1, on over data.
func Adler(sum uint32, data []byte) uint32 { return adlerPlain(sum, data) }
