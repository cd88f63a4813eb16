package core

import (
	"runtime"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Read copies the view to the host, or returns the fault that poisoned it.
func (v *View) Read(dst []byte) error {
	return v.read(len(dst), func(from driver.Address) error { return v.device.driver.Read(dst, from) })
}

// read takes the mutex, and calls move without it once the view holds a result.
func (v *View) read(bytes int, move func(from driver.Address) error) error {
	return v.transfer(bytes, func(d *Device) error {
		wait, from := v.awaitingResult(false), v.address()
		defer v.holdOff(false)()
		if err := wait(); err != nil {
			return err
		}
		return d.unlocked(func() error { return move(from) })
	})
}

// awaitingResult returns a function that waits for the work so far which an access has to follow,
// and returns the fault in the view, if any. That releases the mutex.
func (v *View) awaitingResult(writing bool) func() error {
	var taints search
	taints.reset(v.device)
	taints.addRange(v.span)
	earlier := slices.Collect(v.history.conflicts(writing))
	return func() error {
		err := waitForAll(earlier)
		for i := 0; err == nil && i < len(taints.found); i++ {
			err = taints.found[i].verdict()
		}
		return err
	}
}

// Write overwrites the view from the host.
func (v *View) Write(src []byte) error {
	return v.overwrite(len(src), true, func(to driver.Address) error { return v.device.driver.Write(to, src) })
}

// overwrite takes the mutex, and calls write without it once no work uses the view. If that writes all of it, its taints go.
func (v *View) overwrite(bytes int, all bool, write func(to driver.Address) error) error {
	return v.transfer(bytes, func(d *Device) error {
		earlier, to := slices.Collect(v.history.conflicts(true)), v.address()
		defer v.holdOff(true)()
		if all && d.Traits.API == driver.Go { // nothing can fail, and later work may taint it again meanwhile
			v.marks.set(v.lo, v.hi, taint{})
			all = false
		}
		if err := waitForAll(earlier); err != nil {
			return err
		}
		if err := d.unlocked(func() error { return write(to) }); err != nil || !all {
			return err
		}
		v.recall()
		v.marks.set(v.lo, v.hi, taint{})
		return nil
	})
}

// holdOff makes later work on the Go device follow a transfer, since both are Go code, which must not race.
// The transfer counts as an operation of a queue of its own, a gate, until done is called.
func (v *View) holdOff(writing bool) (done func()) {
	d := v.device
	if d.Traits.API != driver.Go {
		return func() {}
	}
	if len(d.idleGates) == 0 {
		runner, _ := d.driver.NewQueue(0) // the Go device's cannot fail
		d.idleGates = append(d.idleGates, &Queue{Device: d, Driver: runner, followers: map[*Queue]struct{}{}})
	}
	last, moved := len(d.idleGates)-1, make(chan struct{})
	gate := d.idleGates[last]
	d.idleGates = d.idleGates[:last]
	gate.Driver.(driver.Runner).Run(func() { <-moved })
	gate.issued++
	d.pending++
	gate.note(&v.history, writing)
	return func() {
		close(moved)
		gate.advance(gate.issued)
		d.idleGates = append(d.idleGates, gate)
	}
}

// transfer takes the mutex, checks the view, and holds Free off during move.
func (v *View) transfer(bytes int, move func(*Device) error) error {
	if v == nil || v.allocation == nil {
		return errNilBuffer
	}
	d := v.device
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	defer runtime.KeepAlive(v.lease)
	if err := d.CheckView("the buffer", v); err != nil {
		return err
	}
	if bytes != v.length*v.width {
		return driver.Errorf(driver.ErrArgument, "the slice has %d elements, want %d (as the buffer)", bytes/v.width, v.length)
	}
	if bytes == 0 {
		return nil
	}
	v.transfers++
	defer d.endUse(&v.transfers)
	if err := v.waitForOtherCode(); err != nil {
		return err
	}
	v.recall()
	return move(d)
}
