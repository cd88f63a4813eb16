package core

import (
	"cmp"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// graphOperations bounds a graph, whose operations need neighbouring fault slots with no checkpoint among them.
const graphOperations = 128

// A graph is one launch for the driver, but its operations stay apart for the
// run time, so that order and faults are as if each had been enqueued.
type graph struct {
	driver     driver.Graph // nil while it is being captured
	operations []captured
	faults     bool
	launches   int64
	leases     []*Lease // keep its buffers alive
}

type captured struct {
	operands []Operand
	reporter Reporter
	after    func() // further bookkeeping, if any
}

// capture is Begin for a queue that is being recorded. The kernels store faults in the sequence's words.
func (s *Sequence) capture(q *Queue, operands []Operand, reporter Reporter) (driver.Arg, error) {
	if s.open() == nil || len(s.open().operations) == graphOperations {
		if err := s.endCapture(q); err != nil {
			s.failure = err
			return driver.Arg{}, err
		}
		if err := q.Driver.(driver.Capturer).BeginCapture(); err != nil {
			return driver.Arg{}, err
		}
		s.graphs = append(s.graphs, &graph{})
	}
	g, words := s.open(), s.own[0]
	for _, o := range operands {
		for _, a := range o.allocations() {
			g.leases = append(g.leases, a.lease.Value())
		}
	}
	s.used = append(s.used, operands...)
	word := words.Pointer()
	word.Offset += int64(driver.FaultBytes * len(g.operations))
	// Writing the words orders one replay after another, which may be on another queue and shares the scratch.
	operands = append(slices.Clone(operands), Operand{Writes: true, span: words.span})
	g.operations, g.faults = append(g.operations, captured{operands: operands, reporter: reporter}), g.faults || reporter != nil
	return word, nil
}

// allocations lists those that the operand is in; none for an argument that was left out.
func (o *Operand) allocations() []*allocation {
	switch {
	case o.pages != nil:
		return o.pages.allocations
	case o.allocation != nil:
		return []*allocation{o.allocation}
	}
	return nil
}

func (o *Operand) isFreed() bool {
	if o.pages == nil {
		return o.allocation != nil && o.freed
	}
	return o.pages.freed || !o.pages.holding && slices.ContainsFunc(o.pages.allocations, func(a *allocation) bool { return a.freed })
}

// open returns the graph that is being captured, or nil.
func (s *Sequence) open() *graph {
	if n := len(s.graphs); n > 0 && s.graphs[n-1].driver == nil {
		return s.graphs[n-1]
	}
	return nil
}

func (s *Sequence) endCapture(q *Queue) (err error) {
	g := s.open()
	if g == nil {
		return nil
	}
	if g.driver, err = q.Driver.(driver.Capturer).EndCapture(); err != nil {
		s.graphs = s.graphs[:len(s.graphs)-1]
		return err
	}
	s.device.graphs[g.driver] = struct{}{}
	return nil
}

func (d *Device) releaseGraph(g driver.Graph) error {
	if _, live := d.graphs[g]; !live {
		return nil
	}
	delete(d.graphs, g)
	return g.Release()
}

// launch enqueues one graph. It is for use during Submit.
func (s *Sequence) launch(q *Queue, g *graph) (Chore, error) {
	if s.freed {
		return nil, errFreed
	}
	for _, op := range g.operations {
		if err := checkNotFreed(op.operands); err != nil { // by another goroutine, since Replay looked
			return nil, err
		}
	}
	count, padding := uint64(len(g.operations)), uint64(0)
	if room := halfWindow - q.issued%halfWindow; count > room {
		padding = room
	}
	if last := q.issued + padding + count; last-q.done > window {
		return func() error { return q.waitUpTo(last - window) }, nil
	}
	for range padding {
		if err := q.account(captured{}); err != nil {
			return nil, err
		}
	}
	first := slotOf(q.issued + 1)
	q.Device.counts.Launches += g.launches
	for _, op := range g.operations {
		if err := q.account(op); err != nil {
			return nil, err
		}
	}
	if !g.faults {
		return nil, q.Driver.(driver.Capturer).LaunchGraph(g.driver)
	}
	words := s.own[0].address()
	err := q.Driver.Fill(words, int64(count*driver.FaultBytes), make([]byte, 4))
	if err == nil {
		err = q.Driver.(driver.Capturer).LaunchGraph(g.driver)
	}
	// The slots are a ring, so they may be in two pieces.
	for done := 0; err == nil && done < int(count); {
		slot := (first + done) % window
		piece := min(int(count)-done, window-slot)
		var to driver.Arg
		to, err = q.Driver.Slot(slot)
		err = cmp.Or(err, q.Driver.Copy(driver.Address{Memory: driver.Memory{Handle: uintptr(to.Bits)}, Offset: to.Offset},
			words.Plus(int64(done*driver.FaultBytes)), int64(piece*driver.FaultBytes)))
		done += piece
	}
	return nil, err
}

// account does an operation's bookkeeping, for work that is enqueued straight afterwards.
func (q *Queue) account(op captured) error {
	if _, err := q.Begin(op.operands, op.reporter); err != nil {
		return err
	}
	err := q.end(op.operands, nil)
	if op.after != nil {
		op.after()
	}
	return err
}

// waitUpTo takes the mutex. It waits for a checkpoint if one serves, so that the device does not run dry.
func (q *Queue) waitUpTo(number uint64) error {
	if err := q.lock(); err != nil {
		return err
	}
	defer q.Device.mu.Unlock()
	if f := q.checkpoints[(number+halfWindow-1)/halfWindow%2]; f != nil && f.number >= number && number > q.done {
		return f.wait()
	}
	return q.waitFor(number)
}
