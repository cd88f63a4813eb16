package core

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// An Operand is memory that a launch uses. It does not keep a buffer alive.
type Operand struct {
	span
	pages         *pageSet // instead of the span
	reads, writes bool
}

// Operand returns the view as an operand. If it is only written, all of it is.
func (v *View) Operand(reads, writes bool) Operand {
	return Operand{span: v.span, reads: reads, writes: writes}
}

// Operand returns the batch's pages as an operand.
func (b *Batch) Operand(reads, writes bool) Operand {
	return Operand{pages: b.pageSet, reads: reads, writes: writes}
}

// claim brings the operand's records up to date, and returns its history.
func (o *Operand) claim() *history {
	if o.pages != nil {
		o.pages.gather()
		return &o.pages.history
	}
	o.recall()
	return &o.history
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
	if err := q.checkpoint(); err != nil {
		return slot, err
	}
	for i := range operands {
		o := &operands[i]
		if err := q.follow(*o.claim(), o.writes); err != nil {
			return slot, err
		}
	}
	if reporter != nil {
		if slot, err = q.driver.Slot(slotOf(q.issued + 1)); err != nil {
			return slot, err
		}
	}
	q.issued++
	switch parents := q.inputTaints(operands); {
	case reporter != nil || len(parents) > 1:
		q.current.result = q.newCause(reporter, parents)
	case len(parents) == 1:
		q.current.result = parents[0]
	default:
		q.current.result = taint{}
	}
	return slot, nil
}

func (q *Queue) inputTaints(operands []Operand) []taint {
	inputs := &q.current.inputs
	inputs.reset(q.Device)
	for i := range operands {
		o := &operands[i]
		if !o.reads {
			continue
		}
		if o.claim(); o.pages == nil {
			inputs.addRange(o.span)
			continue
		}
		o.pages.taints = slices.DeleteFunc(o.pages.taints, taint.clean)
		for _, t := range o.pages.taints {
			inputs.add(t)
		}
	}
	return inputs.result()
}

// Launch enqueues one grid of the current operation.
func (q *Queue) Launch(f driver.Function, groups, block int64, args []driver.Arg) error {
	return q.driver.Launch(f, groups, block, args)
}

// StoreFault does on the Go device what a kernel does through its slot.
func (q *Queue) StoreFault(code uint32) { q.driver.Codes()[slotOf(q.issued)] = code }

// End records the operation on its operands. If enqueuing it failed, part of it
// may still run, but its outputs do not count as overwritten. It returns the
// first error.
func (q *Queue) End(operands []Operand, failure error) error {
	for i := range operands {
		o := &operands[i]
		q.note(o.claim(), o.writes)
		switch {
		case !o.writes || failure != nil:
		case o.pages != nil:
			o.pages.overwrite(q.current.result)
		default:
			o.marks.set(o.lo, o.hi, q.current.result)
		}
	}
	if err := q.submitted(); failure == nil {
		return err
	}
	return failure
}
