package core

import "reflect"

// Package gpu builds its types from these. So package launch can see inside them, and programs cannot.

// A TypedView is what a gpu.Buffer is.
type TypedView[T any] struct {
	_    [0]T // forbids conversion to a buffer of another type
	view View
}

// Typed gives a view an element type.
func Typed[T any](v View) *TypedView[T] { return &TypedView[T]{view: v} }

// View is nil for a nil buffer.
func (b *TypedView[T]) View() *View {
	if b == nil {
		return nil
	}
	return &b.view
}

// A TypedBatch is what a gpu.Batch is.
type TypedBatch[T any] struct {
	_     [0]T
	batch *Batch
}

// TypedAs gives a batch an element type.
func TypedAs[T any](b *Batch) *TypedBatch[T] { return &TypedBatch[T]{batch: b} }

// Batch is nil for a nil batch.
func (b *TypedBatch[T]) Batch() *Batch {
	if b == nil {
		return nil
	}
	return b.batch
}

// A Handle is embedded in each kind of gpu.Queue.
type Handle struct {
	queue *Queue
	lease *Lease
}

// NewHandle keeps the lease, if there is one, from being collected.
func NewHandle(q *Queue, lease *Lease) Handle { return Handle{q, lease} }

// A Handler embeds a Handle.
type Handler interface{ handled() *Queue }

func (h *Handle) handled() *Queue { return h.queue }

// QueueOf is nil for a nil handler. The caller keeps h alive, since a queue that is collected closes.
func QueueOf(h Handler) *Queue {
	if v := reflect.ValueOf(h); h == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return h.handled()
}
