// What the ray-tracing shaders pass to each other.

struct Hit {
    float t; // in lengths of the ray's direction; 0 for a miss
    uint instance, primitive;
    vec2 weights;  // of the triangle's second and third vertices
    mat3 toObject; // the linear part of the instance's inverse map
};
