//go:build !amd64 || purego

package png

func (r rows) unfilter(y, count int, band []byte) { r.unfilterPlain(y, count, band) }
