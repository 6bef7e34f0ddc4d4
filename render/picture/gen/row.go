//go:build generate

// This program writes the AVX2 kernels behind Channel.Row.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	integers("widenUint8", 1, VPMOVZXBD)
	integers("widenUint16", 2, VPMOVZXWD)

	begin("widenHalf", "")
	loops(2, func(src Mem, v VecVirtual) { VCVTPH2PS(src, v) }, func(v VecVirtual) {
		keepLow(v, 2)
		high := XMM()
		VEXTRACTI128(Imm(1), v, high)
		VPACKUSDW(high, v.AsX(), v.AsX())
		VCVTPH2PS(v.AsX(), v)
	}, func(VecVirtual) {})

	begin("widenFloat32", "")
	loops(4, func(src Mem, v VecVirtual) { VMOVUPS(src, v) }, func(VecVirtual) {}, func(VecVirtual) {})
	Generate()
}

func begin(name, more string) {
	TEXT(name, NOSPLIT, "func(dst *float32, src *byte, n, stride int"+more+")")
	Pragma("noescape")
}

func integers(name string, size int, extend func(...Op)) {
	begin(name, ", white float32")
	white := YMM()
	VBROADCASTSS(NewParamAddr("white", 32), white)
	loops(size, func(src Mem, v VecVirtual) { extend(src, v) }, func(v VecVirtual) { keepLow(v, size) }, func(v VecVirtual) {
		VCVTDQ2PS(v, v)
		VDIVPS(white, v, v)
	})
}

// keepLow clears all but the low size bytes of each 32-bit lane.
func keepLow(v VecVirtual, size int) {
	VPSLLD(Imm(uint64(32-8*size)), v, v)
	VPSRLD(Imm(uint64(32-8*size)), v, v)
}

// loops writes one loop for samples that touch and one for any other stride.
// packed loads eight of the former; tidy brings eight gathered words to the same form.
func loops(size int, packed func(Mem, VecVirtual), tidy, finish func(VecVirtual)) {
	dst, src := Load(Param("dst"), GP64()), Load(Param("src"), GP64())
	n, stride := Load(Param("n"), GP64()), Load(Param("stride"), GP64())
	v := YMM()
	store := func(loop string) {
		finish(v)
		VMOVUPS(v, Mem{Base: dst})
		ADDQ(Imm(32), dst)
		SUBQ(Imm(8), n)
		JG(LabelRef(loop))
		VZEROUPPER()
		RET()
	}
	triple := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	CMPQ(stride, Imm(uint64(size)))
	JNE(LabelRef("strided"))

	Label("packed")
	packed(Mem{Base: src}, v)
	ADDQ(Imm(uint64(8*size)), src)
	store("packed")

	// Broadcasts and blends beat the gather instruction on most processors.
	Label("strided")
	for lane := range 8 {
		at := [...]Mem{{Base: src}, {Base: src, Index: stride, Scale: 1}, {Base: src, Index: stride, Scale: 2}, {Base: src, Index: triple, Scale: 1}}[lane%4]
		if lane == 0 {
			VPBROADCASTD(at, v)
		} else {
			word := YMM()
			VPBROADCASTD(at, word)
			VPBLENDD(Imm(1<<lane), word, v, v)
		}
		if lane%4 == 3 {
			LEAQ(Mem{Base: src, Index: stride, Scale: 4}, src)
		}
	}
	tidy(v)
	store("strided")
}
