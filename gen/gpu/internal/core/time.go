package core

import (
	"cmp"
	"time"
)

// Time measures on the device how long the work that is enqueued by work takes.
func (q *Queue) Time(work func() error) (elapsed time.Duration, err error) {
	if err := q.lock(); err != nil {
		return 0, err
	}
	d := q.Device
	defer d.mu.Unlock()
	if q.recording != nil {
		return 0, errRecording
	}
	start, err := q.record(true)
	if err != nil {
		return 0, err
	}
	defer start.release()
	if d.Traits.NoClock {
		if err := start.wait(); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	err = func() error { // not d.unlocked, since work may close the device
		d.mu.Unlock()
		defer d.mu.Lock()
		return work()
	}()
	if err = cmp.Or(err, q.usable()); err != nil {
		return 0, err
	}
	end, err := q.record(true)
	if err != nil {
		return 0, err
	}
	defer end.release()
	if err := end.wait(); err != nil {
		return 0, err
	}
	if d.Traits.NoClock {
		return time.Since(began), nil
	}
	return end.event.Since(start.event)
}
