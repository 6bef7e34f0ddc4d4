// A kernel's entry point as a ray-generation shader, and the rays that it can cast.

layout(binding = 3) uniform accelerationStructureEXT raydiffScene;
layout(location = 0) rayPayloadEXT Hit raydiffHit;

Hit trace(vec3 origin, vec3 direction) {
    traceRayEXT(raydiffScene, gl_RayFlagsOpaqueEXT, 0xffu, 0u, 0u, 0u, origin, 0.0, direction, 1e30, 0);
    return raydiffHit;
}

bool occluded(vec3 origin, vec3 direction) {
    uint flags = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT;
    raydiffHit.t = 1.0;
    traceRayEXT(raydiffScene, flags, 0xffu, 0u, 0u, 0u, origin, 0.0, direction, 1e30, 0);
    return raydiffHit.t != 0.0;
}

void main() { raydiffRun(gl_LaunchIDEXT.x); }
