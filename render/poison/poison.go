// Package poison recognises the patterns that allocators, compilers and
// drivers write into memory that holds no data. As floats most of them look
// like ordinary values, so only an exact match of the bits counts.
package poison

import "fmt"

// Pattern is a 32-bit word that fills memory.
type Pattern struct {
	Bits uint32
	// Memory is the sort of memory that it marks, such as "uninitialised memory".
	Memory string
	// Writer is a tool known to write it, or empty. Others may write it too.
	Writer string
}

const (
	fresh = "uninitialised memory"
	freed = "freed memory"
	guard = "memory outside an allocation"
)

var patterns = [...]Pattern{
	{0xBEBEBEBE, fresh, "AddressSanitizer"},
	{0xD0BED0BE, freed, "amdgpu"},
	{0xCDCDCDCD, fresh, "MSVC's debug heap"},
	{0xDDDDDDDD, freed, "MSVC's debug heap"},
	{0xFDFDFDFD, guard, "MSVC's debug heap"},
	{0xCCCCCCCC, fresh, "MSVC's debug stack"},
	{0xBAADF00D, fresh, "the Windows debug heap"},
	{0xFEEEFEEE, freed, "the Windows debug heap"},
	{0xABABABAB, guard, "the Windows debug heap"},
	{0xAAAAAAAA, fresh, "Clang's -ftrivial-auto-var-init=pattern"},
	{0xFFFFFFFF, fresh, "Clang's -ftrivial-auto-var-init=pattern"},
	{0x80808080, fresh, "lavapipe with LVP_POISON_MEMORY"},
	{0xDCDCDCDC, fresh, "Vulkan Memory Allocator"},
	{0xEFEFEFEF, freed, "Vulkan Memory Allocator"},
	{0x55555555, freed, "AddressSanitizer"},
	{0xA5A5A5A5, fresh, "FreeBSD's malloc"},
	{0xFEFEFEFE, fresh, "GCC's -ftrivial-auto-var-init=pattern"},
	{0xDEADBEEF, fresh, ""},
}

// All returns every known pattern. The caller must not change it.
func All() []Pattern { return patterns[:] }

// String is the phrase for a finding: "0xBEBEBEBE: probably uninitialised memory".
func (p Pattern) String() string { return fmt.Sprintf("0x%08X: probably %s", p.Bits, p.Memory) }

// Wide is the pattern as it fills a 64-bit value.
func (p Pattern) Wide() uint64 { return uint64(p.Bits)<<32 | uint64(p.Bits) }

// Match32 finds the pattern that a float32's bits are.
func Match32(bits uint32) (Pattern, bool) {
	if bits>>16 != bits&0xffff && bits != 0xBAADF00D && bits != 0xDEADBEEF {
		return Pattern{}, false
	}
	for _, p := range &patterns {
		if p.Bits == bits {
			return p, true
		}
	}
	return Pattern{}, false
}

// Match64 finds the pattern that fills a float64's bits.
func Match64(bits uint64) (Pattern, bool) {
	if uint32(bits>>32) != uint32(bits) {
		return Pattern{}, false
	}
	return Match32(uint32(bits))
}

// MatchInteger finds the pattern that an integer of 32 or 64 bits holds. A
// negative one is given in two's complement, extended to 64 bits. All ones is
// no match, because -1 is an everyday value.
func MatchInteger(bits uint64) (Pattern, bool) {
	low := uint32(bits)
	if low == 0xFFFFFFFF {
		return Pattern{}, false
	}
	if bits == uint64(low) || bits == uint64(int64(int32(low))) {
		return Match32(low)
	}
	return Match64(bits)
}
