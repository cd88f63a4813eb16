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

// scalars pass the values that are more to a launch than their bytes.
var scalars = map[string]func([]byte) launch.Arg{
	"int8": scalar[int8], "int16": scalar[int16], "int32": scalar[int32], "uint64": scalar[uint64],
	"float16": scalar[gpu.Float16], "bfloat16": scalar[gpu.BFloat16],
}

func scalar[T any](data []byte) launch.Arg { return launch.Value(*(*T)(unsafe.Pointer(&data[0]))) }

// A guarded is an operand on a device, between two margins of canaries.
type guarded struct {
	dev                        *gpu.Device
	data                       []byte
	whole, before, view, after *gpu.Buffer[byte]
	spare                      *gpu.Buffer[byte] // the first contents, if there is room
}

// bind loads an operand.
func bind(dev *gpu.Device, operand Operand, job Job) (launch.Arg, *guarded, error) {
	switch pass := scalars[operand.Type]; {
	case operand.Nil:
		return launch.Buffer[byte](nil), nil, nil
	case operand.Form == launch.Scalar && pass != nil:
		return pass(operand.Data), nil, nil
	case operand.Form == launch.Scalar:
		return launch.Bytes(operand.Data), nil, nil
	}
	data, margin, offset := operand.Data, bytes.Repeat([]byte{Canary}, marginBytes), job.Offset*operand.Width
	start := len(margin) + offset
	end := start + len(data)
	whole, err := gpu.Alloc[byte](dev, end+len(margin))
	if err != nil {
		return launch.Arg{}, nil, err
	}
	g := &guarded{
		dev: dev, data: data, whole: whole,
		before: whole.Slice(offset, start), view: whole.Slice(start, end), after: whole.Slice(end, whole.Len()),
	}
	if err = errors.Join(g.before.Write(margin), g.view.Write(data), g.after.Write(margin)); err == nil && operand.Written {
		if g.spare, err = gpu.Upload(dev, data); errors.Is(err, gpu.ErrOutOfMemory) {
			err = nil // restore then copies from the host
		}
	}
	elements := launch.Recast(g.view, operand.Width)
	if err != nil || operand.Form != launch.Paged {
		return launch.Buffer(elements), g, err
	}
	batch, err := gpu.NewBatch(dev, pagesOf(elements, job.Pages)...)
	return launch.Batch(batch), g, err
}

// pagesOf cuts a buffer up from its end, so that no page follows the one before it in memory.
func pagesOf[T any](all *gpu.Buffer[T], items []int64) (pages []*gpu.Buffer[T]) {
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

func (g *guarded) startFrom(data []byte) error {
	if g.data = data; g.spare == nil {
		return nil
	}
	return g.spare.Write(data)
}

func (g *guarded) restore() error {
	if g.spare == nil {
		return g.view.Write(g.data)
	}
	return gpu.Copy(g.dev, g.view, g.spare)
}

func (g *guarded) read() ([]byte, error) {
	data := make([]byte, len(g.data))
	return data, g.view.Read(data)
}

// checkMargins also restores them, so that the next kernel is not blamed.
func (g *guarded) checkMargins() (err error) {
	intact, found := bytes.Repeat([]byte{Canary}, marginBytes), make([]byte, marginBytes)
	for i, margin := range []*gpu.Buffer[byte]{g.before, g.after} {
		if err := margin.Read(found); err != nil {
			return err
		}
		if !bytes.Equal(found, intact) {
			err = errors.Join(err, errors.New("the kernel wrote "+[]string{"before its start", "past its end"}[i]), margin.Write(intact))
		}
	}
	return err
}

func (g *guarded) free() error {
	if g.spare == nil {
		return g.whole.Free()
	}
	return errors.Join(g.whole.Free(), g.spare.Free())
}
