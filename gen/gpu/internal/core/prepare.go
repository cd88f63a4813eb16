package core

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Prepare calls work with a queue that runs nothing, and then does side by side what its launches have passed to Preparing.
// If the context ends, what has started goes on.
func (q *Queue) Prepare(ctx context.Context, work func(*Queue) error) error {
	if err := q.lock(); err != nil {
		return err
	}
	d := q.Device
	d.mu.Unlock()
	preparer := &Queue{Device: d, recording: &Sequence{device: d}, Defers: true, Prepares: true, attempts: map[string]func() []Chore{}}
	err := work(preparer)
	d.mu.Lock()
	attempts := preparer.attempts
	preparer.closed = true
	if d.mu.Unlock(); err != nil {
		return err
	}
	finished, turns := make(chan error, len(attempts)), make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, attempt := range attempts {
		go func() { finished <- d.complete(ctx, attempt, turns) }()
	}
	for range attempts {
		select {
		case failure := <-finished:
			err = cmp.Or(err, failure)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// Preparing adds something to prepare, once for each key. It is called with the mutex held, again and again until it has no more chores.
// Preparing is for use during Submit.
func (q *Queue) Preparing(key string, attempt func() []Chore) { q.attempts[key] = attempt }

// complete takes the mutex. Each chore holds one of the turns.
func (d *Device) complete(ctx context.Context, attempt func() []Chore, turns chan struct{}) error {
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	for chores := attempt(); len(chores) > 0; chores = attempt() {
		err := d.unlocked(func() error {
			var all sync.WaitGroup
			failures := make([]error, len(chores))
			for i, chore := range chores {
				all.Go(func() {
					turns <- struct{}{}
					defer func() { <-turns }()
					if failures[i] = ctx.Err(); failures[i] == nil {
						failures[i] = chore()
					}
				})
			}
			all.Wait()
			return cmp.Or(failures...)
		})
		if err = cmp.Or(err, d.Main.usable()); err != nil {
			return err
		}
	}
	return nil
}

// RunAlone enqueues an operation that uses no memory, and waits for it.
func (q *Queue) RunAlone(enqueue func(driver.Queue) error) error {
	var number uint64
	err := q.Submit(func() (Chore, error) {
		if _, err := q.Begin(nil, nil); err != nil {
			return nil, err
		}
		number = q.issued
		return nil, q.End(nil, enqueue(q.Driver))
	})
	if err != nil {
		return err
	}
	return q.waitUpTo(number)
}
