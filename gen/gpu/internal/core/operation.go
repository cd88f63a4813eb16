package core

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// An Operand is memory that an operation uses. It does not keep a buffer alive.
type Operand struct {
	// Reads makes the results depend on it. With Writes, all of it is a result.
	Reads, Writes bool

	span
	pages *pageSet // instead of the span
}

// SetView makes the operand a view.
func (o *Operand) SetView(v *View) { o.span = v.span }

// SetBatch makes the operand all pages of a batch.
func (o *Operand) SetBatch(b *Batch) { o.pages = b.pageSet }

// claim brings the operand's records up to date, and returns its history.
func (o *Operand) claim() *history {
	if o.pages != nil {
		o.pages.gather()
		return &o.pages.history
	}
	o.recall()
	return &o.history
}

// isExposed is up to date only after claim.
func (o *Operand) isExposed() bool {
	if o.pages != nil {
		return o.pages.exposed
	}
	return o.exposed
}

// An operation is the state between Begin and End.
type operation struct {
	inputs search
	result taint
}

// Begin orders the next operation after the work pending on its operands, which
// must have passed their checks. With a reporter, it returns the address at which
// to store a fault. It is for use during Submit, and unless it fails End must follow.
func (q *Queue) Begin(operands []Operand, reporter Reporter) (slot driver.Arg, err error) {
	if q.captures {
		return q.recording.capture(q, operands, reporter)
	}
	if q.issued%halfWindow == 0 {
		if err := q.checkpoint(); err != nil {
			return slot, err
		}
	}
	q.noteEnd()
	inputs := &q.current.inputs
	inputs.reset(q.Device)
	exposed := false
	for i := range operands {
		o := &operands[i]
		if h := o.claim(); !h.onlyOn(q) {
			if err := q.follow(h, o.Writes); err != nil {
				return slot, err
			}
		}
		exposed = exposed || o.isExposed()
		switch {
		case !o.Reads:
		case o.pages != nil:
			inputs.addPages(o.pages)
		case len(o.marks) > 0:
			inputs.addRange(o.span)
		}
	}
	if reporter != nil {
		if slot, err = q.Driver.Slot(slotOf(q.issued + 1)); err != nil {
			return slot, err
		}
	}
	if exposed {
		if err := q.joinDefaultStream(); err != nil {
			return slot, err
		}
	}
	q.issued++
	q.CountCommands(1)
	q.Device.pending++
	switch parents := inputs.result(); {
	case reporter != nil || len(parents) > 1:
		q.current.result = q.newCause(reporter, parents)
	case len(parents) == 1:
		q.current.result = parents[0]
	default:
		q.current.result = taint{}
	}
	return slot, nil
}

// Zero clears some bytes of a view, as a part of the current operation.
func (q *Queue) Zero(v *View, offset, bytes int64) error {
	return q.Driver.Fill(v.address().Plus(offset), bytes, make([]byte, 4))
}

// Run enqueues work on the Go device, as the current operation. That must have a reporter, which gets any fault that work returns.
func (q *Queue) Run(work func() driver.Fault) {
	slot := &q.Driver.Faults()[slotOf(q.issued)]
	q.Driver.(driver.Runner).Run(func() { *slot = work() })
}

// End records the operation on its operands. If enqueuing it failed, part of it
// may still run, but its outputs do not count as overwritten. It returns the
// first error.
func (q *Queue) End(operands []Operand, failure error) error {
	return q.leaveDefaultStream(q.end(operands, failure))
}

// end is End for an operation whose work may be still to enqueue.
func (q *Queue) end(operands []Operand, failure error) error {
	if q.captures {
		q.recording.failure = cmp.Or(q.recording.failure, failure)
		return failure
	}
	for i := range operands {
		o := &operands[i]
		q.note(o.claim(), o.Writes)
		switch {
		case !o.Writes || failure != nil:
		case o.pages != nil:
			o.pages.overwrite(q.current.result)
		case len(o.marks) > 0 || !q.current.result.clean():
			o.marks.set(o.lo, o.hi, q.current.result)
		}
	}
	if q.replays > 0 {
		return failure
	}
	if err := q.Driver.Flush(); failure == nil {
		return err
	}
	return failure
}
