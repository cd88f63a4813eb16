package host

import (
	"slices"
	"sync"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A queue has a goroutine only while it has work.
type queue struct {
	faults []driver.Fault

	mu      sync.Mutex
	waiting []func()
	running bool

	enqueued, finished uint64    // pieces of work
	progressed         sync.Cond // with mu
}

func (q *queue) Run(work func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.enqueued++
	if q.waiting = append(q.waiting, work); !q.running {
		q.running = true
		go q.workOff()
	}
}

func (q *queue) workOff() {
	for {
		q.mu.Lock()
		taken := q.waiting
		q.waiting, q.running = nil, len(taken) > 0
		q.mu.Unlock()
		if len(taken) == 0 {
			return
		}
		for i, work := range taken {
			taken[i] = nil // so that its memory can be collected
			work()
			q.mu.Lock()
			q.finished++
			q.mu.Unlock()
			q.progressed.Broadcast()
		}
	}
}

func (q *queue) Fill(dst driver.Address, bytes int64, pattern []byte) error {
	const cached = 32 << 10 // copying from no further keeps the source in cache
	target, pattern := dst.Host[dst.Offset:][:bytes], slices.Clone(pattern)
	q.Run(func() {
		for done := copy(target, pattern); done < len(target); {
			done += copy(target[done:], target[:min(done, cached)])
		}
	})
	return nil
}

func (q *queue) Copy(dst, src driver.Address, bytes int64) error {
	return q.CopyRows(dst, src, driver.Rows{Count: 1, Bytes: bytes})
}

func (q *queue) CopyRows(dst, src driver.Address, r driver.Rows) error {
	q.Run(func() { copyRows(dst.Host[dst.Offset:], src.Host[src.Offset:], r) })
	return nil
}

func (q *queue) Slot(i int) (driver.Arg, error) {
	q.faults[i].Code = 0
	return driver.Arg{}, nil
}

func (q *queue) Here() driver.Event {
	q.mu.Lock()
	defer q.mu.Unlock()
	return &event{queue: q, after: q.enqueued}
}

func (q *queue) Record(timed bool) (driver.Event, error) {
	at := new(time.Time)
	if timed {
		q.Run(func() { *at = time.Now() })
	}
	e := q.Here().(*event)
	e.at = at
	return e, nil
}

func (q *queue) Await(e driver.Event) error {
	q.Run(e.(*event).wait)
	return nil
}

func (*queue) Launch(driver.Function, int64, int64, []driver.Arg) error { return errNoCompiler }

func (*queue) Flush() error             { return nil }
func (*queue) Fetch(int, int) error     { return nil }
func (q *queue) Faults() []driver.Fault { return q.faults }
func (*queue) Release() error           { return nil }

type event struct {
	queue *queue
	after uint64 // pieces of work
	at    *time.Time
}

func (e *event) wait() {
	e.queue.mu.Lock()
	defer e.queue.mu.Unlock()
	for e.queue.finished < e.after {
		e.queue.progressed.Wait()
	}
}

func (e *event) Wait() error {
	e.wait()
	return nil
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	return e.at.Sub(*start.(*event).at), nil
}

func (*event) Release() error { return nil }
