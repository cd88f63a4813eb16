package gpu

import (
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// A Batch is a list of separate buffers, its pages, that one call of a kernel
// works through. It keeps them from being garbage collected.
type Batch[T any] core.TypedBatch[T]

func (b *Batch[T]) batch() *core.Batch { return (*core.TypedBatch[T])(b).Batch() }

// NewBatch returns a batch of buffers on q's device. They may differ in length,
// be empty or be views. Making a batch takes time for each page, so keep it for
// as long as the pages stay the same.
func NewBatch[T any](q Queue, pages ...*Buffer[T]) (*Batch[T], error) {
	defer runtime.KeepAlive(q)
	views := make([]*core.View, len(pages))
	for i, page := range pages {
		views[i] = page.view()
	}
	batch, err := core.QueueOf(q).NewBatch(views)
	if err != nil {
		return nil, during("NewBatch", err)
	}
	return (*Batch[T])(core.TypedAs[T](batch)), nil
}

// Len returns the number of pages, which is 0 for a nil batch.
func (b *Batch[T]) Len() int {
	if b.batch() == nil {
		return 0
	}
	return b.batch().Len()
}

// Free releases the batch's own tables, and not its pages. Freeing it again
// does nothing.
func (b *Batch[T]) Free() error { return during("Free", b.batch().Free()) }
