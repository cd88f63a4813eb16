package sim

import "math"

// A Vec is a point or a direction.
type Vec struct{ X, Y, Z float32 }

// Add adds s times w to v.
func (v *Vec) Add(s float32, w Vec) { *v = Vec{v.X + s*w.X, v.Y + s*w.Y, v.Z + s*w.Z} }

// Dot is the inner product.
func (v Vec) Dot(w Vec) float32 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

func (v Vec) minus(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

func (v Vec) over(s float32) Vec { return Vec{v.X / s, v.Y / s, v.Z / s} }

func (v Vec) largest() float32 { return max(v.X, -v.X, v.Y, -v.Y, v.Z, -v.Z) }

// A Body is a point with a mass.
type Body struct {
	Position Vec
	Mass     float32
}

// Pull is the acceleration that bodies give b. It may be one of them.
func (b Body) Pull(bodies []Body, softening float32) (pull Vec) {
	for _, other := range bodies {
		gap := other.Position.minus(b.Position)
		pull.Add(other.Mass*inverseCube(gap, softening), gap)
	}
	if strength := pull.largest(); strength >= 1e-15 && strength <= math.MaxFloat32 {
		return pull
	}
	// Extreme sizes take the cube out of range, and so does a body's own place if there is no softening.
	pull = Vec{}
	for _, other := range bodies {
		gap := other.Position.minus(b.Position)
		if unit := max(gap.largest(), softening); unit != 0 {
			var scaled Vec
			scaled.Add(other.Mass*inverseCube(gap.over(unit), softening/unit), gap.over(unit))
			pull.Add(1, scaled.over(unit).over(unit))
		}
	}
	return pull
}

func inverseCube(gap Vec, softening float32) float32 {
	near := 1 / float32(math.Sqrt(float64(gap.Dot(gap)+softening*softening)))
	return near * near * near
}
