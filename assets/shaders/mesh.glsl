// The mesh workload. Items are the pixels, and then the probes.
//
// Input: where the probes start; the nine vectors below; for each instance its
// albedo, where its triangles start, and flags. A triangle is where its three
// vertices start, a vertex is a position and a normal, and a probe is an origin
// and a direction.
// Output: each pixel's colour; each pixel's depth, normal and ids; each probe's t.

#define EYE inputVec3(frame, 1u)
#define CORNER inputVec3(frame, 4u)
#define RIGHT inputVec3(frame, 7u)
#define DOWN inputVec3(frame, 10u)
#define SUN inputVec3(frame, 13u)
#define SUNLIGHT inputVec3(frame, 16u)
#define NADIR inputVec3(frame, 19u)
#define HORIZON inputVec3(frame, 22u)
#define ZENITH inputVec3(frame, 25u)

const uint INSTANCES = 28u, MIRROR = 1u, SMOOTH = 2u;
const uint BOUNCES = 4u;
const float LIFT = 1.0 / 1024.0, SUN_RADIUS = 1.0 / 16.0;

struct Surface {
    vec3 face, normal, albedo;
    bool mirror;
};

Surface surfaceAt(Frame frame, Hit hit) {
    uint instance = INSTANCES + 5u * hit.instance;
    uint triangle = loadInput(frame, instance + 3u) + 3u * hit.primitive, flags = loadInput(frame, instance + 4u);
    uint a = loadInput(frame, triangle), b = loadInput(frame, triangle + 1u), c = loadInput(frame, triangle + 2u);
    vec3 corner = inputVec3(frame, a);
    vec3 face = cross(inputVec3(frame, b) - corner, inputVec3(frame, c) - corner);
    vec3 normal = face;
    if ((flags & SMOOTH) != 0u) {
        normal = (1.0 - hit.weights.x - hit.weights.y) * inputVec3(frame, a + 3u) +
                 hit.weights.x * inputVec3(frame, b + 3u) + hit.weights.y * inputVec3(frame, c + 3u);
    }
    return Surface(normalize(face * hit.toObject), normalize(normal * hit.toObject), inputVec3(frame, instance), (flags & MIRROR) != 0u);
}

// This pixel's nth pair of numbers, which follows the R2 sequence from pass to pass.
vec2 pair(Frame frame, uint n) {
    uint key = hash(frame.item + hash(hash(frame.seed))) + 2u * n;
    return vec2((uvec2(hash(key), hash(key + 1u)) + frame.pass * uvec2(3242174889u, 2447445414u)) >> 8u) / 16777216.0;
}

vec3 onSphere(vec2 at) {
    float y = 1.0 - 2.0 * at.x, r = sqrt(1.0 - y * y), angle = PI * (2.0 * at.y - 1.0);
    return vec3(r * cos(angle), y, r * sin(angle));
}

vec3 sky(Frame frame, vec3 direction) {
    float low = 1.0 - abs(direction.y), glow = max(0.0, dot(direction, SUN));
    glow *= glow;
    glow *= glow;
    return mix(direction.y < 0.0 ? NADIR : ZENITH, HORIZON, low * low * low) + 0.6 * glow * glow * SUNLIGHT;
}

vec3 through(Frame frame, vec2 offset) {
    vec2 at = vec2(frame.item % frame.width, frame.item / frame.width) + offset;
    return normalize(CORNER + at.x * RIGHT + at.y * DOWN);
}

vec3 radiance(Frame frame) {
    vec3 origin = EYE, direction = through(frame, pair(frame, 0u));
    vec3 light = vec3(0.0), weight = vec3(1.0);
    for (uint bounce = 0u; bounce < BOUNCES; bounce++) {
        Hit hit = trace(origin, direction);
        if (hit.t == 0.0) return light + weight * sky(frame, direction);
        Surface s = surfaceAt(frame, hit);
        weight *= s.albedo;
        origin += hit.t * direction + LIFT * s.face;
        if (s.mirror) {
            direction = reflect(direction, s.normal);
        } else {
            vec3 toSun = normalize(SUN + SUN_RADIUS * onSphere(pair(frame, 2u * bounce + 1u)));
            float facing = dot(s.normal, toSun);
            if (facing > 0.0 && !occluded(origin, toSun)) light += facing * weight * SUNLIGHT;
            direction = normalize(s.normal + (1.0 - LIFT) * onSphere(pair(frame, 2u * bounce + 2u)));
        }
        if (dot(direction, s.face) < 0.0) direction = reflect(direction, s.face);
    }
    return light + weight * NADIR;
}

void storeVec3(Frame frame, uint at, vec3 v) {
    for (uint i = 0u; i < 3u; i++) storeOutput(frame, at + i, floatBitsToUint(v[i]));
}

void addSample(Frame frame, uint at) {
    vec3 sum = radiance(frame);
    if (frame.pass > 0u) sum += uintBitsToFloat(uvec3(loadOutput(frame, at), loadOutput(frame, at + 1u), loadOutput(frame, at + 2u)));
    storeVec3(frame, at, frame.pass + 1u == frame.samples ? sum / float(frame.samples) : sum);
}

void storeHit(Frame frame, uint at, Hit hit) {
    bool missed = hit.t == 0.0;
    storeOutput(frame, at, floatBitsToUint(hit.t));
    storeVec3(frame, at + 1u, missed ? vec3(0.0) : surfaceAt(frame, hit).normal);
    storeOutput(frame, at + 4u, missed ? 0u : hit.primitive + 1u);
    storeOutput(frame, at + 5u, missed ? 0u : hit.instance + 1u);
}

void run(Frame frame) {
    uint pixels = frame.width * frame.height;
    if (frame.item < pixels) {
        addSample(frame, 3u * frame.item);
        if (frame.pass == 0u) storeHit(frame, 3u * pixels + 6u * frame.item, trace(EYE, through(frame, vec2(0.5))));
    } else if (frame.pass == 0u) {
        uint n = frame.item - pixels, probe = loadInput(frame, 0u) + 6u * n;
        storeOutput(frame, 9u * pixels + n, floatBitsToUint(trace(inputVec3(frame, probe), inputVec3(frame, probe + 3u)).t));
    }
}
