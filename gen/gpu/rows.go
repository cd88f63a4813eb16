package gpu

import (
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// Rows describes a copy of Count rows of Length elements, such as a part of an image or a block of a matrix.
// The first row starts each side; use Slice to start elsewhere. What lies between the rows is left alone.
type Rows struct {
	Count, Length int
	// A pitch is how many elements lie from the start of one row to that of the next. 0 means Length.
	DstPitch, SrcPitch int
}

// ReadRows is Read for rows of b.
func (b *Buffer[T]) ReadRows(dst []T, r Rows) error {
	return during("ReadRows", b.view().ReadRows(bytesOf(dst), core.Rows(r)))
}

// WriteRows is Write for rows of b.
func (b *Buffer[T]) WriteRows(src []T, r Rows) error {
	return during("WriteRows", b.view().WriteRows(bytesOf(src), core.Rows(r)))
}

// CopyRows enqueues copying rows of src to rows of dst. Where the two reach over the same
// memory they must have one pitch, and the rows of one must lie between those of the other.
func CopyRows[T any](q Queue, dst, src *Buffer[T], r Rows) error {
	defer runtime.KeepAlive(q)
	return during("CopyRows", core.QueueOf(q).CopyRows(dst.view(), src.view(), core.Rows(r)))
}
