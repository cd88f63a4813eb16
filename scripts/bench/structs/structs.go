// Package structs has the benchmark's kernels over Go's structs, which the standard library has no use for.
package structs

import "math"

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// A Vec is a point or a direction.
type Vec struct{ X, Y, Z float32 }

func (v Vec) plus(s float32, w Vec) Vec { return Vec{v.X + s*w.X, v.Y + s*w.Y, v.Z + s*w.Z} }

// A Particle takes 48 bytes, with its padding.
type Particle struct {
	Kind               uint8
	Mass               float64
	Position, Velocity Vec
	Bounces            int16
}

var drag = [4]float32{0, 0.1, 0.2, 0.5}

// Advance moves a particle on by a time dt.
func (p *Particle) Advance(gravity Vec, dt float32) {
	p.Velocity = p.Velocity.plus(dt, gravity).plus(-dt*drag[p.Kind%4], p.Velocity)
	p.Position = p.Position.plus(dt, p.Velocity)
	if p.Position.Y < 0 {
		p.Velocity.Y = float32(math.Abs(float64(p.Velocity.Y)))
		p.Bounces++
	}
}

// An Order takes eight sectors of memory.
type Order struct {
	Price, Quantity float32
	Note            [248]uint8
}

// These are named after their bytes.
//
//nolint:revive // one comment says it all
type (
	Bytes3   [3]uint8
	Bytes6   [3]uint16
	Bytes12  [3]uint32
	Bytes16  [4]uint32
	Bytes33  [33]uint8
	Bytes64  [8]uint64
	Bytes100 [25]uint32
	Bytes256 [64]uint32
)
