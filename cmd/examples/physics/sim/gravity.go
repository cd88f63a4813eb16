package sim

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/gpu"
)

// Softening is the distance below which gravity stops growing, so that close passes stay finite.
const Softening = 0.05

// Orbit moves bodies on by some steps of dt, in place.
func Orbit(q gpu.Queue, bodies []Body, velocities []Vec, dt float32, steps int) error {
	now, err1 := gpu.Upload(q, bodies)
	next, err2 := gpu.Alloc[Body](q, len(bodies))
	velocity, err3 := gpu.Upload(q, velocities)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	for range steps {
		if err := Attract(q, dt, Softening, now, velocity, next); err != nil {
			return err
		}
		now, next = next, now
	}
	return cmp.Or(now.Read(bodies), velocity.Read(velocities))
}
