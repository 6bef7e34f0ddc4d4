package trace

import "math"

type material uint32

const (
	matte material = iota
	metal
	glass
)

// sphere neither overlaps another nor touches the ground.
type sphere struct {
	centre    vec
	radius    float64
	colour    vec
	material  material
	parameter float64 // metal's roughness, or glass's index of refraction
	address   uint32  // in the kernel's input
}

// field is spheres above the chequered plane y = 0.
type field struct {
	camera          camera
	zenith, horizon vec
	toSun, sun      vec     // sun is the irradiance on a surface that faces it
	sunSpread       float64 // radians
	ground          [2]vec
	haze            float64 // half of the ground is seen where the square of its distance from the origin is 1/haze
	spheres         []sphere
	tree            *node
}

func (f *field) freeze() []uint32 {
	var w words
	f.camera.freeze(&w)
	w.vecs(&f.zenith, &f.horizon, &f.toSun, &f.sun)
	w.floats(&f.sunSpread)
	w.vecs(&f.ground[0], &f.ground[1])
	w.floats(&f.haze)
	const octants = 8
	trees := len(w)
	w = append(w, make([]uint32, octants+1)...)
	leaves := make([]*node, len(f.spheres))
	for i := range f.spheres {
		s := &f.spheres[i]
		s.address = uint32(len(w))
		w.floats(&s.centre.x, &s.centre.y, &s.centre.z, &s.radius)
		w.vecs(&s.colour)
		w = append(w, uint32(s.material))
		w.floats(&s.parameter)
		leaves[i] = leaf(s)
	}
	f.tree = buildTree(leaves)
	for octant := range octants {
		w[trees+octant] = uint32(len(w))
		f.tree.flatten(&w, octant)
	}
	w[trees+octants] = uint32(len(w))
	return w
}

// nearest returns how far r goes, and the sphere that ends it. With no sphere
// it ends on the ground, or at infinity.
func (f *field) nearest(r ray, skipped *sphere, anyWillDo bool) (float64, *sphere) {
	s := search{ray: r, skipped: skipped, anyWillDo: anyWillDo, t: math.Inf(1)}
	if r.direction.y < -1e-4 { // flatter rays see only haze, which is the colour of the horizon
		s.t = -r.origin.y / r.direction.y
	}
	s.run(f.tree)
	return s.t, s.found
}

func (f *field) radiance(p path) vec {
	const bounces = 10
	r, light, weight := f.camera.ray(&p), vec{}, grey(1)
	var on *sphere
	inside, alive := false, true
	for bounce := 0; bounce < bounces && alive; bounce++ {
		var t float64
		if inside {
			_, t, _ = r.crossings(on.centre, on.radius)
		} else if t, on = f.nearest(r, on, false); math.IsInf(t, 1) {
			low := 1 - max(r.direction.y, 0)
			return light.add(weight.mul(f.zenith.mix(f.horizon, low*low*low*low)))
		}

		point, normal := r.at(t), vec{0, 1, 0}
		if on == nil {
			point.y = 0
			away := point.dot(point) * f.haze
			seen := 1 / (1 + away*away)
			light = light.along(weight.mul(f.horizon), 1-seen)
			weight = weight.mul(f.ground[int(math.Floor(point.x)+math.Floor(point.z))&1]).scale(seen)
		} else {
			normal = point.sub(on.centre).unit()
			weight = weight.mul(on.colour)
		}

		d := p.dice(bounce)
		switch {
		case on == nil || on.material == matte:
			light = light.add(weight.mul(f.sunlight(point, normal, on, d)))
			r = ray{point, d.diffuse(normal)}
		case on.material == metal:
			r = ray{point, roughReflection(r.direction, normal, on.parameter, d)}
		default:
			r = ray{point, throughGlass(r.direction, normal, on.parameter, d.roll(choice))}
			inside = r.direction.dot(normal) < 0
		}
		weight, alive = d.roulette(weight, bounce)
	}
	return light
}

func (f *field) sunlight(point, normal vec, on *sphere, d dice) vec {
	toSun := f.toSun.along(d.onSphere(lightU, lightV), f.sunSpread).unit()
	cosine := normal.dot(toSun)
	if cosine <= 0 {
		return vec{}
	}
	if t, _ := f.nearest(ray{point, toSun}, on, true); !math.IsInf(t, 1) {
		return vec{}
	}
	return f.sun.scale(cosine / math.Pi)
}

// roughReflection mirrors a ray and shakes it. One shaken into the surface is mirrored back out.
func roughReflection(direction, normal vec, roughness float64, d dice) vec {
	out := direction.reflect(normal).along(d.onSphere(turnU, turnV), roughness)
	if out.dot(normal) < 0 {
		out = out.reflect(normal)
	}
	return out.unit()
}

// throughGlass reflects when u is under Fresnel's reflectance, and otherwise refracts.
func throughGlass(direction, outward vec, index, u float64) vec {
	from, to, normal := 1.0, index, outward
	if direction.dot(outward) > 0 {
		from, to, normal = index, 1, outward.scale(-1)
	}
	cosIn := -direction.dot(normal)
	sideways := direction.along(normal, cosIn).scale(from / to) // Snell's law
	cosOut := math.Sqrt(max(1-sideways.dot(sideways), 0))
	s := (from*cosIn - to*cosOut) / (from*cosIn + to*cosOut)
	p := (to*cosIn - from*cosOut) / (to*cosIn + from*cosOut)
	if u < (s*s+p*p)/2 {
		return direction.reflect(normal).unit()
	}
	return sideways.along(normal, -cosOut).unit()
}
