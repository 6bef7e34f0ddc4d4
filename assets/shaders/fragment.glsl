uniform sampler2D surface;

smooth in vec2 uv;
smooth in vec4 tint;
smooth in vec3 glow;

out vec4 colour;

void main() { colour = texture(surface, uv) * tint + vec4(glow, 0.0); }
