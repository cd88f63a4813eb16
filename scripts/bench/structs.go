package main

import (
	"cmp"
	"math/rand/v2"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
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

func recordSizes() []workload {
	return []workload{
		{"record_3", inverted(structs.Invert[structs.Bytes3])}, {"record_6", inverted(structs.Invert[structs.Bytes6])},
		{"record_12", inverted(structs.Invert[structs.Bytes12])}, {"record_16", inverted(structs.Invert[structs.Bytes16])},
		{"record_33", inverted(structs.Invert[structs.Bytes33])}, {"record_64", inverted(structs.Invert[structs.Bytes64])},
		{"record_100", inverted(structs.Invert[structs.Bytes100])}, {"record_256", inverted(structs.Invert[structs.Bytes256])},
	}
}

func inverted[T any](invert func(q gpu.Queue, x, y *gpu.Buffer[T]) error) func(*setting) trial {
	return func(s *setting) trial {
		host := make([]T, s.n/int(unsafe.Sizeof(*new(T))))
		copy(asBytes(host), asBytes(s.floats(0)))
		x, y := upload(s, host), alloc[T](s, len(host))
		return trial{2 * bytesOf(host), func() error { return invert(s.dev, x, y) }, func() error {
			return verifyEach(y, len(host), func(i int, got []T) (err error) {
				for j, b := range asBytes(got) {
					err = cmp.Or(err, equal(b, ^asBytes(host[i:])[j]))
				}
				return err
			})
		}}
	}
}
