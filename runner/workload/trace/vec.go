package trace

import "math"

// vec is a point, a direction or a colour.
type vec struct{ x, y, z float64 }

func grey(v float64) vec { return vec{v, v, v} }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) mul(b vec) vec       { return vec{a.x * b.x, a.y * b.y, a.z * b.z} }
func (a vec) scale(s float64) vec { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) length() float64     { return math.Sqrt(a.dot(a)) }
func (a vec) unit() vec           { return a.scale(1 / math.Sqrt(a.dot(a))) }

// along returns a + t*d.
func (a vec) along(d vec, t float64) vec { return vec{a.x + d.x*t, a.y + d.y*t, a.z + d.z*t} }

func (a vec) mix(b vec, t float64) vec { return a.along(b.sub(a), t) }

func (a vec) cross(b vec) vec {
	return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// reflect mirrors a in the plane whose unit normal is n.
func (a vec) reflect(n vec) vec { return a.along(n, -2*a.dot(n)) }

func (a vec) axis(i int) float64 { return [3]float64{a.x, a.y, a.z}[i] }

// ray has a direction of length 1.
type ray struct{ origin, direction vec }

func (r ray) at(t float64) vec { return r.origin.along(r.direction, t) }

// crossings returns where r's line enters and leaves a sphere.
func (r ray) crossings(centre vec, radius float64) (enter, leave float64, ok bool) {
	to := centre.sub(r.origin)
	middle := to.dot(r.direction)
	discriminant := middle*middle - to.dot(to) + radius*radius
	if discriminant <= 0 {
		return 0, 0, false
	}
	reach := math.Sqrt(discriminant)
	return middle - reach, middle + reach, true
}
