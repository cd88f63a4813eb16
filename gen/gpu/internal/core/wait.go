package core

import "context"

// Wait waits for the work so far, and returns the first fault since the last time that it did.
// If the context ends first, it returns that one's error and changes nothing.
func (q *Queue) Wait(ctx context.Context) error {
	if err := q.lock(); err != nil {
		return err
	}
	d := q.Device
	defer d.mu.Unlock()
	if q.Prepares {
		return nil // nothing runs
	} else if q.recording != nil {
		return errRecording
	}
	err := q.finish(ctx)
	switch {
	case err != nil:
	case q.fault != nil:
		err, q.fault = q.fault, nil
	default:
		err, d.delayed = d.delayed, nil
	}
	return err
}

// finish is drain, and also waits for what the work prints. It releases the mutex.
func (q *Queue) finish(ctx context.Context) (err error) {
	printed := q.printed
	if ctx.Done() == nil || q.issued == q.done {
		err = q.drain()
	} else {
		err = q.drainUnless(ctx)
	}
	if err != nil || printed == nil {
		return err
	}
	return q.Device.await(ctx, printed)
}

// drainUnless leaves the driver's wait, which nothing can cut short, to a goroutine. Those
// of one queue take turns, so that however many callers give up, they hold one thread.
func (q *Queue) drainUnless(ctx context.Context) error {
	f, err := q.fenceAfter(q.issued)
	if err != nil {
		return err
	}
	if d, earlier := q.Device, q.lastWatched; f.passed == nil {
		f.passed, q.lastWatched = make(chan struct{}), f
		f.holders++
		d.uses++
		go func() {
			if earlier != nil {
				<-earlier.passed
			}
			d.mu.Lock()
			defer d.mu.Unlock()
			f.err = f.wait()
			f.release()
			close(f.passed)
			d.endUse(&d.uses)
		}()
	}
	if err := q.Device.await(ctx, f.passed); err != nil {
		return err
	}
	return f.err
}

// await releases the mutex.
func (d *Device) await(ctx context.Context, done <-chan struct{}) error {
	return d.unlocked(func() error {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// maxUnprinted bounds the memory of a queue's logs.
const maxUnprinted = 256

// Afterwards hands a copy of a view, poisoned or not, to use once the work that writes it is done, and then frees it.
// The calls for one queue come in order, and Wait and Close wait for them. If the view cannot be read, use gets zeros or nothing.
func (q *Queue) Afterwards(v *View, use func([]byte)) {
	d, done := q.Device, make(chan struct{})
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		use(nil)
		return
	}
	defer d.mu.Unlock()
	earlier := q.printed
	q.printed = done
	d.uses++
	go func() {
		if earlier != nil {
			<-earlier
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		err := v.history.wait(false)
		d.delay(d.unlocked(func() error {
			data := make([]byte, v.size)
			if err == nil {
				err = d.driver.Read(data, v.address())
			}
			use(data)
			return err
		}))
		d.delay(v.free())
		close(done)
		q.unprinted--
		d.changed.Broadcast()
		d.endUse(&d.uses)
	}()
	for q.unprinted++; q.unprinted > maxUnprinted; {
		d.changed.Wait()
	}
}
