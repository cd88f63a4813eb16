package core

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A queue has at most window operations in flight. That bounds the driver's
// memory and ours, and lets an operation's number choose its fault slot. A full
// queue waits only for its older half, so the device never runs dry.
const (
	window     = 1024
	halfWindow = window / 2
)

// A driver's own queue holds about a thousand commands. When it is full the driver waits, and we would hold the
// mutex meanwhile. So a queue has at most two bursts of commands in flight, and waits for the older one itself.
const burst = 256

// A Chore is slow preparation, such as a build, that runs without the mutex.
type Chore func() error

// Submit calls attempt with the mutex held and room for one operation. If it
// returns a chore instead of enqueuing, Submit does that and calls it again.
func (q *Queue) Submit(attempt func() (Chore, error)) error {
	if err := q.lock(); err != nil {
		return err
	}
	d := q.Device
	defer d.mu.Unlock()
	for {
		var err error
		switch {
		case q.issued-q.done >= window:
			err = q.checkpoints[(q.done/halfWindow+1)%2].wait()
		case q.commands >= burst:
			err = q.endBurst()
		case q.retains > d.Traits.Memory/poolShare: // no driver would refuse memory to a program that runs far ahead
			d.changed.Wait()
		default:
			var chore Chore
			if chore, err = attempt(); chore == nil {
				return err
			}
			err = d.unlocked(chore)
		}
		if err = cmp.Or(err, q.usable()); err != nil {
			return err
		}
	}
}

// endBurst first waits for the one before, and then has to be called again.
func (q *Queue) endBurst() error {
	if q.lastBurst != nil && q.lastBurst.number > q.done {
		return q.lastBurst.wait()
	}
	err := q.holdFence(&q.lastBurst)
	if err == nil {
		q.commands = 0
	}
	return err
}

// CountCommands adds those that the current operation gives the driver beyond its first.
func (q *Queue) CountCommands(n int) {
	if !q.captures && q.Device.Traits.API != driver.Go {
		q.commands += n
	}
}

// checkpoint comes after each half window of operations.
func (q *Queue) checkpoint() error {
	if q.issued == q.done {
		return nil
	}
	return q.holdFence(&q.checkpoints[q.issued/halfWindow%2])
}

// holdFence replaces a held fence by one after all operations so far.
func (q *Queue) holdFence(held **fence) error {
	f, err := q.fenceAfter(q.issued)
	if err == nil {
		f.holders++
		(*held).release()
		*held = f
	}
	return err
}
