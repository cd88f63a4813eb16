package model

import (
	"cmp"
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

type (
	floats  = *gpu.Buffer[float32]
	element interface{ gpu.BFloat16 | float32 }
)

// A product multiplies each of m rows by some weights.
type product[T element] func(q gpu.Queue, m int, x, y *gpu.Buffer[T]) error

// A format makes the product of a matrix that has a row for each output.
type format[T element] func(l *loader, matrix floats, outputs, inputs int) product[T]

// A loader puts a model on the device. It keeps its first error, and does nothing after that.
type loader struct {
	Weights
	q     gpu.Queue
	bytes int // of the weights that a step reads
	err   error
}

func (l *loader) check(err error) { l.err = cmp.Or(l.err, err) }

func alloc[E any](l *loader, n int) (b *gpu.Buffer[E]) {
	if l.err == nil {
		b, l.err = gpu.Alloc[E](l.q, n)
	}
	return b
}

// load joins the rows of some tensors.
func (l *loader) load(layer int, tensors ...Tensor) floats {
	length := 0
	for _, t := range tensors {
		length += l.Length(t)
	}
	all, at := alloc[float32](l, length), 0
	for _, t := range tensors {
		if l.err == nil {
			l.err = l.Load(l.q, t, layer, all.Slice(at, at+l.Length(t)))
		}
		at += l.Length(t)
	}
	return all
}

// interleaved takes the rows of two tensors of one shape in turn.
func (l *loader) interleaved(layer int, first, second Tensor) floats {
	rows, length := l.Extents(first)
	both := alloc[float32](l, 2*rows*length)
	for i, t := range []Tensor{first, second} {
		if one := l.load(layer, t); l.err == nil {
			l.check(gpu.CopyRows(l.q, both.Slice(i*length, both.Len()), one, gpu.Rows{Count: rows, Length: length, DstPitch: 2 * length}))
			l.check(one.Free())
		}
	}
	return both
}

// productOf takes a matrix whose rows have so many inputs, and frees it.
func productOf[T element](l *loader, as format[T], matrix floats, inputs int) product[T] {
	if l.err != nil {
		return nil
	}
	defer func() { l.check(matrix.Free()) }()
	return as(l, matrix, matrix.Len()/inputs, inputs)
}

func plainFormat[T element](bytes int) format[T] {
	return func(l *loader, matrix floats, outputs, inputs int) product[T] {
		w := alloc[T](l, matrix.Len())
		l.check(Arrange(l.q, outputs, inputs, matrix, w))
		l.bytes += bytes * matrix.Len()
		return func(q gpu.Queue, m int, x, y *gpu.Buffer[T]) error {
			return generated.Gemm(q, m, inputs, outputs, x, w, y)
		}
	}
}

// quantizedFormat gives a scale to each 128 weights, or to the most that divide a row.
func quantizedFormat(l *loader, matrix floats, outputs, inputs int) product[gpu.BFloat16] {
	group := min(inputs&-inputs, 128)
	if group == 1 {
		l.check(fmt.Errorf("4-bit weights need rows of an even length, not %d", inputs))
	}
	w, scales, bias := alloc[uint8](l, matrix.Len()/2), alloc[gpu.BFloat16](l, matrix.Len()/group), alloc[gpu.BFloat16](l, outputs)
	l.check(Quantize(l.q, group/2, matrix, w, scales))
	l.bytes += matrix.Len()/2 + 2*matrix.Len()/group
	return func(q gpu.Queue, _ int, x, y *gpu.Buffer[gpu.BFloat16]) error {
		return generated.LinearInt4(q, inputs, outputs, group, x, w, scales, bias, y)
	}
}
