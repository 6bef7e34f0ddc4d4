// The kernel language in CUDA and HIP. NVRTC is told on its command line that
// every function is a device function; hipRTC's clang takes a pragma.

typedef unsigned int uint;
#define STRUCT(name) struct name

STRUCT(Frame) {
    uint width, height, samples, seed, pass, entropy, item;
    const uint *in;
    uint *out;
};

#define loadInput(frame, i) ((frame).in[i])
#define loadOutput(frame, i) ((frame).out[i])
#define storeOutput(frame, i, word) ((frame).out[i] = (word))

#define floatBitsToUint __float_as_uint
#define uintBitsToFloat __uint_as_float
#define inversesqrt rsqrtf

#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#pragma clang diagnostic error "-Wreturn-type"
#endif

struct vec3 {
    float x, y, z;
    vec3() {}
    vec3(float x, float y, float z) : x(x), y(y), z(z) {}
};

#define RAYDIFF_OPERATOR(op) \
    inline vec3 operator op(vec3 a, vec3 b) { return vec3(a.x op b.x, a.y op b.y, a.z op b.z); } \
    inline vec3 operator op(vec3 a, float b) { return vec3(a.x op b, a.y op b, a.z op b); } \
    inline vec3 operator op(float a, vec3 b) { return vec3(a op b.x, a op b.y, a op b.z); } \
    inline vec3 &operator op##=(vec3 &a, vec3 b) { return a = a op b; } \
    inline vec3 &operator op##=(vec3 &a, float b) { return a = a op b; }
RAYDIFF_OPERATOR(+)
RAYDIFF_OPERATOR(-)
RAYDIFF_OPERATOR(*)
RAYDIFF_OPERATOR(/)

inline vec3 operator-(vec3 a) { return vec3(-a.x, -a.y, -a.z); }
inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline vec3 cross(vec3 a, vec3 b) { return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
inline float length(vec3 a) { return sqrtf(dot(a, a)); }
inline vec3 normalize(vec3 a) { return a * rsqrtf(dot(a, a)); }
inline vec3 min(vec3 a, vec3 b) { return vec3(fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)); }
inline vec3 max(vec3 a, vec3 b) { return vec3(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)); }
inline float clamp(float x, float low, float high) { return fminf(fmaxf(x, low), high); }
inline float mix(float a, float b, float t) { return a + (b - a) * t; }
inline vec3 mix(vec3 a, vec3 b, float t) { return a + (b - a) * t; }

void run(Frame frame);

extern "C" __global__ void raydiff(const uint *in, uint *out, uint width, uint height, uint samples,
                                   uint seed, uint pass, uint first, uint count, uint entropy) {
    uint i = blockIdx.x * blockDim.x + threadIdx.x;
    Frame frame = {width, height, samples, seed, pass, entropy, first + i, in, out};
    if (i < count) run(frame);
}
