// The kernel language in GLSL, for Vulkan and OpenGL.

#define STRUCT(name) struct name
#define fabs abs
#define atan2 atan

STRUCT(Frame) {
    uint width, height, samples, seed, pass, entropy, item;
};

layout(std430, binding = 0) readonly buffer RaydiffInput { uint raydiffInput[]; };
layout(std430, binding = 1) buffer RaydiffOutput { uint raydiffOutput[]; };
layout(std430, binding = 2) buffer RaydiffStatus { uint raydiffLoopCut; };

// The words of a launch: width, height, samples, seed; pass, first, count, entropy.
#ifdef VULKAN
layout(push_constant) uniform RaydiffLaunch { uvec4 raydiffLaunch[2]; };
#else
layout(location = 0) uniform uvec4 raydiffLaunch[2];
#endif

#define loadInput(frame, i) raydiffInput[i]
#define loadOutput(frame, i) raydiffOutput[i]
#define storeOutput(frame, i, word) (raydiffOutput[i] = (word))

void run(Frame frame);

void raydiffRun(uint i) {
    uvec4 size = raydiffLaunch[0], part = raydiffLaunch[1];
    if (i >= part.z) return;
    run(Frame(size.x, size.y, size.z, size.w, part.x, part.w, part.y + i));

    // Once llvmpipe has spent a shader's allowance of iterations, it silently
    // ends every loop after one. This loop makes two, by a count that no
    // compiler can know, and tells when it could not.
    uint turns = 0u;
    while (turns < 2u + (part.z >> 31u)) turns++;
    if (turns < 2u) raydiffLoopCut = 1u;
}
