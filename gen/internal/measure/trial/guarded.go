package trial

import (
	"bytes"
	"errors"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// Canary fills memory that a kernel must not touch, or must overwrite.
const Canary = 0xA5

// marginBytes lie on each side of a buffer. They keep it as aligned as any device asks.
const marginBytes = 1024

// A buffer is a guarded of any element type.
type buffer interface {
	startFrom(data []byte) error
	restore() error
	read() ([]byte, error)
	checkMargins() error
	free() error
}

// binders load an operand, by its type.
var binders = map[string]func(*gpu.Device, Operand, Job) (launch.Arg, buffer, error){
	"bool": bind[bool], "int8": bind[int8], "int16": bind[int16], "int32": bind[int32], "int64": bind[int64],
	"uint8": bind[uint8], "uint16": bind[uint16], "uint32": bind[uint32], "uint64": bind[uint64],
	"float16": bind[gpu.Float16], "bfloat16": bind[gpu.BFloat16], "float32": bind[float32], "float64": bind[float64],
	"int": func(_ *gpu.Device, operand Operand, _ Job) (launch.Arg, buffer, error) {
		return launch.Value(elements[int](operand.Data)[0]), nil, nil
	},
}

func elements[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// A guarded is an operand on a device, between two margins of canaries.
type guarded[T gpu.Element] struct {
	dev                        *gpu.Device
	data                       []byte
	whole, before, view, after *gpu.Buffer[T]
	spare                      *gpu.Buffer[T] // the first contents, if there is room
}

func bind[T gpu.Element](dev *gpu.Device, operand Operand, job Job) (launch.Arg, buffer, error) {
	data := elements[T](operand.Data)
	if operand.Nil {
		return launch.Buffer[T](nil), nil, nil
	}
	if operand.Form == launch.Scalar {
		return launch.Value(data[0]), nil, nil
	}
	margin := elements[T](bytes.Repeat([]byte{Canary}, marginBytes))
	start := len(margin) + job.Offset
	end := start + len(data)
	whole, err := gpu.Alloc[T](dev, end+len(margin))
	if err != nil {
		return launch.Arg{}, nil, err
	}
	g := &guarded[T]{
		dev: dev, data: operand.Data, whole: whole,
		before: whole.Slice(job.Offset, start), view: whole.Slice(start, end), after: whole.Slice(end, whole.Len()),
	}
	if err = errors.Join(g.before.Write(margin), g.view.Write(data), g.after.Write(margin)); err == nil && operand.Written {
		if g.spare, err = gpu.Upload(dev, data); errors.Is(err, gpu.ErrOutOfMemory) {
			err = nil // restore then copies from the host
		}
	}
	if err != nil || operand.Form != launch.Paged {
		return launch.Buffer(g.view), g, err
	}
	batch, err := gpu.NewBatch(dev, pagesOf(g.view, job.Pages)...)
	return launch.Batch(batch), g, err
}

// pagesOf cuts a buffer up from its end, so that no page follows the one before it in memory.
func pagesOf[T gpu.Element](all *gpu.Buffer[T], items []int64) (pages []*gpu.Buffer[T]) {
	var total int64
	for _, n := range items {
		total += n
	}
	if total == 0 {
		return []*gpu.Buffer[T]{all}
	}
	end := all.Len()
	for _, n := range items {
		start := end - int(n)*(all.Len()/int(total))
		pages, end = append(pages, all.Slice(start, end)), start
	}
	return pages
}

func (g *guarded[T]) startFrom(data []byte) error {
	if g.data = data; g.spare == nil {
		return nil
	}
	return g.spare.Write(elements[T](data))
}

func (g *guarded[T]) restore() error {
	if g.spare == nil {
		return g.view.Write(elements[T](g.data))
	}
	return gpu.Copy(g.dev, g.view, g.spare)
}

func (g *guarded[T]) read() ([]byte, error) {
	data := make([]byte, len(g.data))
	return data, g.view.Read(elements[T](data))
}

// checkMargins also restores them, so that the next kernel is not blamed.
func (g *guarded[T]) checkMargins() (err error) {
	intact, found := bytes.Repeat([]byte{Canary}, marginBytes), make([]byte, marginBytes)
	for i, margin := range []*gpu.Buffer[T]{g.before, g.after} {
		if err := margin.Read(elements[T](found)); err != nil {
			return err
		}
		if !bytes.Equal(found, intact) {
			err = errors.Join(err, errors.New("the kernel wrote "+[]string{"before its start", "past its end"}[i]), margin.Write(elements[T](intact)))
		}
	}
	return err
}

func (g *guarded[T]) free() error {
	if g.spare == nil {
		return g.whole.Free()
	}
	return errors.Join(g.whole.Free(), g.spare.Free())
}
