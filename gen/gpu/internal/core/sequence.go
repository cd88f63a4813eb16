package core

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

var (
	errRecording = driver.Errorf(driver.ErrArgument, "the queue is being recorded, and runs nothing")
	errFreed     = driver.Errorf(driver.ErrArgument, "the sequence is nil or has been freed")
)

// A Sequence is recorded work. Where the driver has graphs it is a list of
// those, and elsewhere a list of steps that enqueue the work again.
type Sequence struct {
	device *Device
	lease  *Lease
	steps  []func(*Queue) error
	graphs []*graph
	used   []Operand // by all of them
	// own is the memory that only this sequence uses: first its fault words, then scratch.
	own     []*View
	failure error
	freed   bool
	cleanup runtime.Cleanup
}

// Record calls work with a queue that notes its operations instead of running them.
func (q *Queue) Record(work func(*Queue) error) (s *Sequence, err error) {
	if err := q.lock(); err != nil {
		return nil, err
	}
	d := q.Device
	d.mu.Unlock()
	if q.Prepares {
		return &Sequence{device: d, lease: d.lease.Value()}, work(q)
	}
	recorder, err := d.newQueue()
	if err != nil {
		return nil, err
	}
	s = &Sequence{device: d, lease: d.lease.Value()}
	if _, recorder.captures = recorder.Driver.(driver.Capturer); recorder.captures {
		words, err := d.Main.Alloc(graphOperations, driver.FaultBytes)
		if err != nil {
			return nil, errors.Join(err, recorder.Close())
		}
		s.own = append(s.own, &words)
	}
	recorder.recording, recorder.Defers = s, !recorder.captures
	recorded := s
	err = errUnfinished // stays if work panics
	defer func() {
		if err = cmp.Or(err, recorded.finish(recorder)); err != nil {
			s, err = nil, errors.Join(err, recorded.Free())
		}
	}()
	return s, work(recorder)
}

// IsRecording reports whether Record or Prepare has made the queue.
func (q *Queue) IsRecording() bool { return q.recording != nil }

var errUnfinished = errors.New("the recording did not finish")

// Defer adds a checked operation, and the memory that it uses, to the sequence that is
// being recorded. It is for use during Submit.
func (q *Queue) Defer(step func(*Queue) error, operands ...Operand) {
	s := q.recording
	s.steps, s.used = append(s.steps, step), append(s.used, operands...)
}

// Replay enqueues the sequence's work.
func (s *Sequence) Replay(q *Queue) error {
	if s == nil {
		return errFreed
	}
	if err := q.lock(); err != nil {
		return err
	}
	steps, graphs, err := s.steps, s.graphs, s.usableOn(q)
	q.Device.mu.Unlock()
	if err == nil && len(steps) > 0 {
		err = q.withOneFlush(steps)
	}
	for i := 0; err == nil && !q.Prepares && i < len(graphs); i++ {
		err = q.Submit(func() (Chore, error) {
			chore, err := s.launch(q, graphs[i])
			return chore, q.leaveDefaultStream(err)
		})
	}
	return err
}

// withOneFlush takes the mutex. A flush can cost a driver as much as the launch before it.
func (q *Queue) withOneFlush(steps []func(*Queue) error) (err error) {
	d := q.Device
	d.mu.Lock()
	q.replays++
	d.mu.Unlock()
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i](q)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if q.replays--; q.Prepares || q.usable() != nil {
		return err
	}
	return cmp.Or(err, q.Driver.Flush())
}

func (s *Sequence) usableOn(q *Queue) error {
	switch {
	case s.device != q.Device:
		return driver.Errorf(driver.ErrArgument, "the sequence belongs to another device")
	case s.freed:
		return errFreed
	case q.recording != nil && !q.Prepares:
		return errRecording
	}
	return checkNotFreed(s.used) // so that a replay does not fail halfway
}

func checkNotFreed(operands []Operand) error {
	for i := range operands {
		if operands[i].isFreed() {
			return driver.Errorf(driver.ErrArgument, "a buffer or batch of the sequence has been freed")
		}
	}
	return nil
}

// Free releases the sequence. Work that it has enqueued still runs.
func (s *Sequence) Free() (err error) {
	if s == nil {
		return errFreed
	}
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	s.cleanup.Stop()
	own, graphs := s.own, s.graphs
	s.freed, s.steps, s.graphs, s.used, s.own = true, nil, nil, nil, nil
	for _, g := range graphs {
		err = errors.Join(err, d.releaseGraph(g.driver))
	}
	for _, v := range own {
		err = errors.Join(err, v.free())
	}
	return err
}

// finish closes the recording queue, and has the graphs released if the sequence is dropped.
func (s *Sequence) finish(recorder *Queue) error {
	if err := recorder.lock(); err != nil {
		return err
	}
	s.failure = cmp.Or(s.failure, s.endCapture(recorder))
	defer recorder.Device.mu.Unlock()
	var graphs []driver.Graph
	for _, g := range s.graphs {
		graphs = append(graphs, g.driver)
	}
	d := s.device
	s.cleanup = runtime.AddCleanup(s, func(graphs []driver.Graph) {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, g := range graphs {
			d.delay(d.releaseGraph(g))
		}
	}, graphs)
	return cmp.Or(s.failure, recorder.free())
}
