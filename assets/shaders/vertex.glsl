uniform mat4 toClip;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 vertexUV;
layout(location = 2) in vec4 vertexTint;
layout(location = 3) in vec3 vertexGlow;

smooth out vec2 uv;
smooth out vec4 tint;
smooth out vec3 glow;

void main() {
    gl_Position = toClip * vec4(position, 1.0);
    uv = vertexUV;
    tint = vertexTint;
    glow = vertexGlow;
}
