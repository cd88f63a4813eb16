// Package sim holds two simulations: heat in a cube, and bodies under gravity.
package sim

import (
	"cmp"
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// Round is how many steps Settle takes between looks at the residual, each of which waits for the device.
const Round = 20

// Settle heats a cold cube from a source in each cell, until no temperature
// changes by more than tolerance in a step. It fails if that takes over limit steps.
func Settle(q gpu.Queue, side int, source []float32, tolerance float32, limit int) (temperatures []float32, steps int, err error) {
	heating, err1 := gpu.Upload(q, source)
	u, err2 := gpu.Alloc[float32](q, len(source))
	next, err3 := gpu.Alloc[float32](q, len(source))
	residual, err4 := gpu.Alloc[float32](q, 1)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, 0, err
	}
	for steps = 1; steps <= limit; steps++ {
		if err := Diffuse(q, side, heating, u, next, residual); err != nil {
			return nil, 0, err
		}
		if u, next = next, u; steps%Round != 0 && steps != limit {
			continue
		}
		change, err := residual.Download()
		if err != nil {
			return nil, 0, err
		}
		if change[0] <= tolerance {
			temperatures, err = u.Download()
			return temperatures, steps, err
		}
	}
	return nil, 0, fmt.Errorf("the residual is still above %g after %d steps", tolerance, limit)
}
