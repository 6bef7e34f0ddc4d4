package npy

import (
	"slices"
	"strconv"
	"strings"
)

// Array is an array of numbers, or one field or complex part of a stored array.
type Array struct {
	// Name is empty for a plain .npy file. Fields and parts follow a point: "hits.t", "z.real".
	Name  string
	Type  Type
	Shape []int
	// Unit is NumPy's code for a time and its unit, such as "M8[ms]". It is empty for plain numbers.
	Unit string
	// Fortran says that the first index varies fastest in the file.
	Fortran bool

	data      []byte // from the first element; aliases the file
	strides   []int  // in bytes
	bigEndian bool
}

// Len is the number of elements.
func (a *Array) Len() int {
	n := 1
	for _, size := range a.Shape {
		n *= size
	}
	return n
}

// Transposed returns a view of a with its indices in reverse order.
func (a *Array) Transposed() *Array {
	t := *a
	t.Shape, t.strides, t.Fortran = slices.Clone(a.Shape), slices.Clone(a.strides), !a.Fortran
	slices.Reverse(t.Shape)
	slices.Reverse(t.strides)
	return &t
}

// Index returns the indices of the i-th element in row-major order.
func (a *Array) Index(i int) []int {
	index := make([]int, len(a.Shape))
	for axis, size := range slices.Backward(a.Shape) {
		index[axis], i = i%size, i/size
	}
	return index
}

// Elements returns n elements from the first-th, in row-major order, packed
// and little-endian. The result aliases either the file or *buffer.
func (a *Array) Elements(buffer *[]byte, first, n int) []byte {
	size := a.Type.Size
	if a.packed() {
		return a.data[first*size : (first+n)*size]
	}
	out := slices.Grow((*buffer)[:0], n*size)[:n*size]
	*buffer = out
	for done := 0; done < len(out); {
		at, run, stride := a.run(first + done/size)
		for ; run > 0 && done < len(out); run, at, done = run-1, at+stride, done+size {
			copy(out[done:done+size], a.data[at:])
			if a.bigEndian {
				slices.Reverse(out[done : done+size])
			}
		}
	}
	return out
}

// Extent returns the part of the file from the first-th element to the one n later.
func (a *Array) Extent(first, n int) []byte {
	from, _, _ := a.run(first)
	to, _, _ := a.run(first + n - 1)
	return a.data[min(from, to):max(from, to)]
}

// run returns the offset of the i-th element, and the number and stride of those left along the last axis.
func (a *Array) run(i int) (at, left, stride int) {
	left = 1
	for axis, size := range slices.Backward(a.Shape) {
		if axis == len(a.Shape)-1 {
			left, stride = size-i%size, a.strides[axis]
		}
		at, i = at+i%size*a.strides[axis], i/size
	}
	return at, left, stride
}

func (a *Array) packed() bool {
	stride := a.Type.Size
	for axis, size := range slices.Backward(a.Shape) {
		if size > 1 && a.strides[axis] != stride {
			return false
		}
		stride *= size
	}
	return !a.bigEndian
}

// FormatIndex prints indices or a shape as "[2, 3]".
func FormatIndex(index []int) string {
	parts := make([]string, len(index))
	for i, n := range index {
		parts[i] = strconv.Itoa(n)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
