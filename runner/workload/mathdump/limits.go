package mathdump

import (
	"math"
	"slices"
	"strings"

	"github.com/raydiff/raydiff/render/verdict"
	"github.com/raydiff/raydiff/runner/gpu"
	"github.com/raydiff/raydiff/runner/result"
)

// limits returns the rule for each field on a target whose compiler has those options.
func limits(t result.Target, options []string) func(field) verdict.FieldRule {
	has := func(names ...string) bool {
		return slices.ContainsFunc(options, func(o string) bool {
			return slices.Contains(names, strings.TrimLeft(o, "-")) // NVRTC takes one dash or two
		})
	}
	switch t.API {
	case result.OpenCL:
		return func(f field) verdict.FieldRule { return openCL(f, t.Device, has) }
	case result.CUDA:
		return func(f field) verdict.FieldRule { return cuda(f, t.Arch, has) }
	case result.HIP:
		return func(f field) verdict.FieldRule { return hip(f, has) }
	case result.Vulkan:
		return vulkan
	case result.GL:
		return openGL
	}
	return func(field) verdict.FieldRule {
		return verdict.FieldRule{Tolerance: verdict.Tolerance{Exact: true}, Source: "the float64 reference"}
	}
}

// ulp is the largest size of a unit in the last place, relative to its float32.
const ulp = 0x1p-23

// ulps allows an error of n from the exact result. The reference is up to half
// a unit from that itself, and the two are a whole number of steps apart.
func ulps(n float64, source string) verdict.FieldRule {
	return verdict.FieldRule{Tolerance: verdict.Tolerance{ULP: new(uint64(n + 0.5))}, Source: source}
}

// absolute allows that error in a result of at most 1, plus the reference's rounding.
func absolute(limit float64, source string) verdict.FieldRule {
	return verdict.FieldRule{Tolerance: verdict.Tolerance{Abs: new(limit + ulp/4)}, Source: source}
}

func open(why string) verdict.FieldRule { return verdict.FieldRule{Unjudged: true, Source: why} }

// tanFrom bounds sin/cos within tanReach, from their absolute errors and the
// division's error in ULPs.
func tanFrom(sinError, cosError, division float64, source string) verdict.FieldRule {
	largest := math.Tan(tanReach)
	return absolute((sinError+largest*cosError)/(math.Cos(tanReach)-cosError)+largest*(division+0.5)*ulp, source)
}

// powFrom bounds exp2(y * log2(x)) over pow's range, from log2's absolute
// error there and exp2's in ULPs. The product is off by at most one ULP.
func powFrom(log2Error, exp2ULPs float64, source string) verdict.FieldRule {
	exponentError := powExponent*log2Error + powExponent*powOctaves/2*ulp
	return verdict.FieldRule{Tolerance: verdict.Tolerance{Rel: new(math.Exp2(exponentError) - 1 + (exp2ULPs+0.5)*ulp)}, Source: source}
}

// log2ULP is the largest ULP of log2 over pow's range.
const log2ULP = powOctaves / 2 * ulp

// fullProfile is OpenCL's table of ULPs, where 0 is correctly rounded.
func fullProfile(f function) float64 {
	return [functions]float64{
		div: 2.5, sqrt: 3, rsqrt: 2, sin: 4, cos: 4, tan: 5, asin: 4, acos: 4, atan: 5, atan2: 6, exp: 3, exp2: 3, log: 3, log2: 3, pow: 16,
	}[f]
}

const openCLSpec = "OpenCL SPIR-V Environment, Numerical Compliance, "

func openCL(f field, d result.Device, has func(...string) bool) verdict.FieldRule {
	relaxed := has("cl-fast-relaxed-math", "cl-unsafe-math-optimizations")
	limit, source := fullProfile(f.function), openCLSpec+"ULP Values, Full Profile"
	if slices.Contains(d.Features, gpu.EmbeddedProfile) {
		// It may also round towards zero, by up to one ULP.
		limit, source = max(limit, 1, [functions]float64{div: 3, sqrt: 4, rsqrt: 4, exp: 4, exp2: 4, log: 4, log2: 4}[f.function]), openCLSpec+"ULP Values, Embedded Profile"
		if f.domain == special {
			return open("OpenCL's embedded profile need not have infinities or NaN")
		}
	}
	switch {
	case f.domain == subnormal:
		return open(openCLSpec + "INF, NaN, and Denormalized Numbers: they may be flushed to zero")
	case f.domain == special && (relaxed || has("cl-finite-math-only", "cl-no-signed-zeros")):
		return open("the compiler was told to ignore infinities, NaN or the sign of zero")
	case relaxed && strings.HasPrefix(d.APIVersion, "OpenCL 1.") && limit > 0:
		return open("OpenCL 1 sets no limits under unsafe math")
	case relaxed:
		return openCLRelaxed(f, limit)
	case (f.function == div || f.function == sqrt) && has("cl-fp32-correctly-rounded-divide-sqrt"):
		return ulps(0, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
	return ulps(limit, source)
}

func openCLRelaxed(f field, strict float64) verdict.FieldRule {
	const source = openCLSpec + "ULP Values, Unsafe Math Optimizations Enabled"
	switch f.function {
	case sin, cos, tan:
		if f.domain == wide {
			return open(source + ": limits hold only from -π to π")
		}
		if f.function != tan {
			return absolute(0x1p-11, source)
		}
		derived := tanFrom(0x1p-11, 0x1p-11, 3, source+": 8192 ULP, or sin × (1 / cos)")
		derived.ULP = new(uint64(8192))
		return derived
	case asin, acos, atan:
		return ulps(4096, source)
	case atan2:
		return ulps(4096+2*2.5+1, source+": atan(y / x), ± π")
	case exp, exp2:
		return ulps(3+math.Floor(2*f.x.high), source+": 3 + floor(|2x|)")
	case log, log2:
		if f.domain == nearOne {
			return absolute(0x1p-21, source)
		}
	case pow:
		return ulps(8192, source)
	}
	return ulps(strict, source)
}

const cudaGuide = "CUDA C++ Programming Guide, Mathematical Functions, "

// cuda's table counts from the correctly rounded result, as raydiff does.
func cuda(f field, arch string, has func(...string) bool) verdict.FieldRule {
	fast := has("use_fast_math")
	switch {
	case f.domain == subnormal && (fast || has("ftz=true")):
		return open("--ftz=true flushes subnormal numbers to zero")
	case f.domain == special && (fast || has("prec-div=false", "prec-sqrt=false")):
		return open(cudaGuide + "Intrinsic Functions: special cases may differ")
	}
	if r, ok := cudaIntrinsic(f); ok && fast {
		return r
	}
	limit := [functions]float64{rsqrt: 2, sin: 2, cos: 2, tan: 4, asin: 2, acos: 2, atan: 2, atan2: 3, exp: 2, exp2: 2, log: 1, log2: 1, pow: 4}[f.function]
	switch {
	case f.function == div && has("prec-div=false"):
		limit = 2
	case f.function == sqrt && (fast || has("prec-sqrt=false")):
		limit = 1
		if slices.Contains([]string{"sm_30", "sm_32", "sm_35", "sm_37", "sm_50"}, arch) {
			limit = 3
		}
	}
	return ulps(limit, cudaGuide+"Standard Functions")
}

// cudaIntrinsic gives the limit of what --use_fast_math puts in a function's place, if anything.
func cudaIntrinsic(f field) (verdict.FieldRule, bool) {
	const source = cudaGuide + "Intrinsic Functions"
	sinError, cosError := math.Exp2(-21.41), math.Exp2(-21.19)
	switch fn := f.function; {
	case (fn == sin || fn == cos || fn == tan) && f.domain == wide:
		return open(source + ": limits hold only from -π to π"), true
	case fn == sin, fn == log && f.domain == nearOne:
		return absolute(sinError, source), true
	case fn == cos:
		return absolute(cosError, source), true
	case fn == tan:
		return tanFrom(sinError, cosError, 2, source+": __sinf × (1 / __cosf)"), true
	case fn == exp:
		return ulps(2+math.Floor(1.173*f.x.high), source+": 2 + floor(|1.173x|)"), true
	case fn == log2 && f.domain == nearOne:
		return absolute(0x1p-22, source), true
	case fn == log:
		return ulps(3, source), true
	case fn == log2, fn == div:
		return ulps(2, source), true
	case fn == pow:
		return powFrom(2.5*log2ULP, 2.5, source+": exp2f(y × __log2f(x))"), true
	}
	return verdict.FieldRule{}, false
}

// hip takes the limits of OCML, the library behind HIP's functions. The tables
// of the HIP math API give errors seen at single points, which are not bounds.
func hip(f field, has func(...string) bool) verdict.FieldRule {
	relaxed := has("ffast-math", "Ofast", "funsafe-math-optimizations", "fapprox-func", "freciprocal-math", "fgpu-approx-transcendentals")
	switch limit := fullProfile(f.function); {
	case f.domain == subnormal:
		return open("whether HIP flushes subnormal numbers depends on the architecture and the options")
	case f.domain == special && (relaxed || has("ffinite-math-only", "fno-signed-zeros", "fno-honor-nans", "fno-honor-infinities")):
		return open("the compiler was told to ignore infinities, NaN or the sign of zero")
	case relaxed && (limit > 0 || f.function == fma):
		return open("HIP sets no limits under fast math")
	default:
		return ulps(limit, "ROCm Device Libraries, OCML User Guide, Supported Functions")
	}
}

const vulkanSpec = "Vulkan, Vulkan Environment for SPIR-V, Precision of Individual Operations"

func vulkan(f field) verdict.FieldRule {
	if r, ok := shaderLimit(f, vulkanSpec); ok {
		return r
	}
	switch fn := f.function; {
	case f.domain == wide:
		return open(vulkanSpec + ": no useful limit holds in this range")
	case fn == sin, fn == cos:
		return absolute(0x1p-11, vulkanSpec)
	case fn == tan:
		return tanFrom(0x1p-11, 0x1p-11, 2.5, vulkanSpec+": sin / cos")
	case fn == asin, fn == acos:
		// Within asinReach, sqrt(1 - x²) is off by under 7.5 × 2^-23 of itself, and atan2 does not magnify that.
		return ulps(4096+15, vulkanSpec+": atan2 of x and sqrt(1 - x²)")
	}
	return ulps(4096, vulkanSpec)
}

func openGL(f field) verdict.FieldRule {
	const source = "OpenGL Shading Language 4.60, Range and Precision"
	if r, ok := shaderLimit(f, source); ok {
		return r
	}
	return open(source + ": trigonometric functions have undefined precision")
}

// shaderLimit gives the limits on which Vulkan and GLSL agree: all but trigonometry's.
func shaderLimit(f field, source string) (verdict.FieldRule, bool) {
	switch f.domain {
	case subnormal:
		return open(source + ": subnormal numbers may be flushed to zero"), true
	case special:
		return open(source + ": NaN, and results outside a function's domain, are undefined"), true
	case cancelling:
		return open(source + ": fma need not be fused"), true
	}
	switch f.function {
	case floor:
		return ulps(0, source), true
	case add, mul:
		return ulps(1, source+": correctly rounded, in either direction"), true
	case fma:
		return ulps(2, source+": a multiplication and an addition"), true
	case div:
		return ulps(2.5, source), true
	case rsqrt:
		return ulps(2, source), true
	case sqrt: // 2 ULP of the inverse can be 4 of the root
		return ulps(4+2.5, source+": 1 / inversesqrt"), true
	case exp, exp2:
		return ulps(3+2*f.x.high, source+": 3 + 2|x|"), true
	case log, log2:
		if f.domain == nearOne {
			return absolute(0x1p-21, source), true
		}
		return ulps(3, source), true
	case pow:
		return powFrom(3*log2ULP, 3+2*powExponent*powOctaves, source+": exp2(y × log2(x))"), true
	}
	return verdict.FieldRule{}, false
}
