//go:build !amd64 || purego

package exr

func sumDeltas(deltas []byte) byte { return sumDeltasPlain(deltas) }

func weaveVector(_, _, _ []byte, _ *[2]byte) int { return 0 }

func (*wavelet) squaresVector(_, _ []uint16, _ int) int { return 0 }

func (h *huffman) readCommon(dst []uint16, r *bitReader) int { return h.readCommonPlain(dst, r) }
