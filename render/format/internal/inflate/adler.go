package inflate

const (
	adlerModulus = 65521
	// adlerSpan is how many bytes can be summed before a 32-bit sum may overflow, down to a multiple of 32.
	adlerSpan = 5536
)

// adlerPlain carries an Adler-32 sum on over data.
func adlerPlain(sum uint32, data []byte) uint32 {
	a, b := sum&0xffff, sum>>16
	for len(data) > 0 {
		n := min(len(data), adlerSpan)
		for _, v := range data[:n] {
			a += uint32(v)
			b += a
		}
		a, b, data = a%adlerModulus, b%adlerModulus, data[n:]
	}
	return b<<16 | a
}

// JoinAdler returns the sum of two pieces of data from their own sums and the second's size.
func JoinAdler(first, second uint32, size int) uint32 {
	carried := uint64(first&0xffff) + adlerModulus - 1 // the second sum began at 1, not at the first's
	a := (carried + uint64(second&0xffff)) % adlerModulus
	b := (uint64(first>>16) + uint64(second>>16) + carried*uint64(size)) % adlerModulus
	return uint32(b<<16 | a)
}
