package core

// An allocation is exposed once other CUDA code knows its address. That code may use it on
// a default stream at any time, so each operation on it is ordered with those both ways.

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func (d *Device) cuda() driver.CUDADevice { return d.driver.(driver.CUDADevice) }

// expose puts the default streams after the work that is pending on the view. Since
// the collector cannot see who has the address, the memory then stays until it is freed.
func (v *View) expose() error {
	if v.exposed {
		return nil
	}
	v.recall()
	for u := range v.history.conflicts(true) {
		if err := v.device.cuda().BeforeDefaultStream(u.queue.Driver); err != nil {
			return err
		}
	}
	v.exposed, v.retained = true, v.lease
	return nil
}

// joinDefaultStream comes before work on exposed memory.
func (q *Queue) joinDefaultStream() error {
	if q.joined {
		return nil // by an earlier operation of the same graph
	}
	err := q.Device.cuda().AfterDefaultStream(q.Driver)
	q.joined = err == nil
	return err
}

// leaveDefaultStream comes after any work. It returns the first error.
func (q *Queue) leaveDefaultStream(failure error) error {
	if !q.joined {
		return failure
	}
	q.joined = false
	return cmp.Or(failure, q.Device.cuda().BeforeDefaultStream(q.Driver))
}

// waitForOtherCode comes before the host uses or releases the memory. It releases the mutex.
func (a *allocation) waitForOtherCode() error {
	if !a.exposed {
		return nil
	}
	return a.device.unlocked(a.device.cuda().WaitForDefaultStream)
}
