layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

void main() { hit = Hit(gl_HitTEXT, uint(gl_InstanceID), uint(gl_PrimitiveID), weights, mat3(gl_WorldToObjectEXT)); }
