package examples

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/physics/sim"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestHeat(t *testing.T) {
	const side, tolerance = 13, 1e-3
	source := noise(1, side*side*side)
	want, wantSteps := plainHeat(side, source, tolerance)
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		got, steps, err := sim.Settle(dev, side, source, tolerance, 1000)
		must(t, err)
		if steps != wantSteps {
			t.Errorf("stopped after %d steps, want %d", steps, wantSteps)
		}
		near(t, "temperatures", got, want, 1e-4)
		_, _, err = sim.Settle(dev, side, source, tolerance, 30)
		refused(t, err, "after 30 steps")
	})
}

func plainHeat(n int, source []float32, tolerance float64) (u []float64, steps int) {
	u = make([]float64, len(source))
	for residual := math.Inf(1); residual > tolerance || steps%sim.Round != 0; steps++ {
		next := make([]float64, len(u))
		residual = 0
		for i := range u {
			flow := float64(source[i]) - 6*u[i]
			for _, stride := range []int{1, n, n * n} {
				if i/stride%n > 0 {
					flow += u[i-stride]
				}
				if i/stride%n < n-1 {
					flow += u[i+stride]
				}
			}
			next[i], residual = u[i]+flow/8, max(residual, math.Abs(flow/8))
		}
		u = next
	}
	return u, steps
}

func TestGravity(t *testing.T) {
	const n, dt, steps = 301, 0x1p-10, 3
	wantBodies, wantVelocities := widen(noise(1, 4*n)), widen(noise(2, 3*n))
	for range steps {
		for i := range n {
			for j := range i {
				a, b := wantBodies[4*i:], wantBodies[4*j:]
				cube := math.Pow(math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), math.Hypot(a[2]-b[2], sim.Softening)), 3)
				for axis := range 3 {
					wantVelocities[3*i+axis] += dt * b[3] * (b[axis] - a[axis]) / cube
					wantVelocities[3*j+axis] += dt * a[3] * (a[axis] - b[axis]) / cube
				}
			}
		}
		for i, v := range wantVelocities {
			wantBodies[i/3*4+i%3] += dt * v
		}
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		var bodies []sim.Body
		for b := range slices.Chunk(noise(1, 4*n), 4) {
			bodies = append(bodies, sim.Body{Position: sim.Vec{X: b[0], Y: b[1], Z: b[2]}, Mass: b[3]})
		}
		var velocities []sim.Vec
		for v := range slices.Chunk(noise(2, 3*n), 3) {
			velocities = append(velocities, sim.Vec{X: v[0], Y: v[1], Z: v[2]})
		}
		must(t, sim.Orbit(dev, bodies, velocities, dt, steps))
		var got []float32
		for _, b := range bodies {
			got = append(append(got, coordinates(b.Position)...), b.Mass)
		}
		near(t, "bodies", got, wantBodies, 1e-6)
		near(t, "velocities", coordinates(velocities...), wantVelocities, 1e-5)
	})
}

func coordinates(vectors ...sim.Vec) (all []float32) {
	for _, v := range vectors {
		all = append(all, v.X, v.Y, v.Z)
	}
	return all
}
