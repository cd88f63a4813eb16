// Physics heats a cube until it settles, and lets a cloud of bodies fall together.
package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/cmd/examples/physics/sim"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	side  = pflag.Int("side", 32, "cells along an edge of the cube")
	count = pflag.Int("bodies", 1024, "bodies in the cloud")
)

func main() {
	program.Main(func(dev *gpu.Device) error {
		if *side < 1 || *side > 2048 || *count < 1 {
			return errors.New("--side must be from 1 to 2048, and --bodies at least 1")
		}
		return errors.Join(heat(dev, *side), gravity(dev, *count))
	})
}

func heat(dev *gpu.Device, n int) error {
	source := slices.Repeat([]float32{1 / float32((n+1)*(n+1))}, n*n*n)
	u, steps, err := sim.Settle(dev, n, source, source[0]/1000, 100*n*n)
	if err == nil {
		fmt.Printf("heat: settled after %d steps, with %.4f at the centre\n", steps, slices.Max(u))
	}
	return err
}

func gravity(dev *gpu.Device, n int) error {
	random := rand.New(rand.NewPCG(1, 2))
	place := func() float32 { return 2*random.Float32() - 1 }
	bodies := make([]sim.Body, n)
	for i := range bodies {
		bodies[i] = sim.Body{Position: sim.Vec{X: place(), Y: place(), Z: place()}, Mass: 1 / float32(n)}
	}
	before := radius(bodies)
	if err := sim.Orbit(dev, bodies, make([]sim.Vec, n), 0.01, 100); err != nil {
		return err
	}
	fmt.Printf("gravity: the cloud's radius went from %.3f to %.3f\n", before, radius(bodies))
	return nil
}

// radius is the root mean square distance from the origin, for a total mass of 1.
func radius(bodies []sim.Body) float64 {
	var total float64
	for _, b := range bodies {
		total += float64(b.Mass * b.Position.Dot(b.Position))
	}
	return math.Sqrt(total)
}
