// A kernel's entry point as a compute shader.

layout(local_size_x = 64) in;

void main() { raydiffRun(gl_GlobalInvocationID.x); }
