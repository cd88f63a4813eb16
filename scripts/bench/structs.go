package main

import (
	"cmp"
	"math/rand/v2"

	"github.com/kerngen/kerngen/scripts/bench/structs"
)

var overStructs = []workload{{"structs_48", moveParticles}, {"structs_sparse", twoFields}}

func moveParticles(s *setting) trial {
	gravity := structs.Vec{Y: -10}
	host := random(s.n/16, 0, func(r *rand.Rand) structs.Particle {
		// A height is far from 0, where rounding would decide on a bounce.
		position := structs.Vec{X: r.Float32(), Y: float32(r.IntN(2)*2 - 1), Z: r.Float32()}
		return structs.Particle{Kind: uint8(r.Uint32()), Mass: r.Float64(), Position: position, Velocity: structs.Vec{X: r.Float32(), Y: r.Float32()}}
	})
	p := upload(s, host)
	nearVec := func(got, want structs.Vec) error {
		return cmp.Or(near(got.X, float64(want.X), 1e-6), near(got.Y, float64(want.Y), 1e-6), near(got.Z, float64(want.Z), 1e-6))
	}
	return trial{2 * 48 * len(host), func() error { return structs.Move(s.dev, gravity, 0.01, p) }, func() error {
		return verifyEach(p, len(host), func(i int, one []structs.Particle) error {
			got, want := one[0], host[i]
			want.Advance(gravity, 0.01)
			return cmp.Or(nearVec(got.Position, want.Position), nearVec(got.Velocity, want.Velocity),
				equal(got.Kind, want.Kind), equal(got.Mass, want.Mass), equal(got.Bounces, want.Bounces))
		})
	}}
}

// twoFields counts one sector of each struct as its least traffic.
func twoFields(s *setting) trial {
	host := random(s.n/32, 0, func(r *rand.Rand) structs.Order { return structs.Order{Price: r.Float32(), Quantity: r.Float32()} })
	orders, values := upload(s, host), alloc[float32](s, len(host))
	return trial{(32 + 4) * len(host), func() error { return structs.Worth(s.dev, orders, values) }, func() error {
		return verifyEach(values, len(host), func(i int, got []float32) error { return equal(got[0], host[i].Price*host[i].Quantity) })
	}}
}
