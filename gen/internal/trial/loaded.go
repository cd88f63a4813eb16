package trial

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// Canary fills memory that a kernel must not touch, or must overwrite.
const Canary = 0xA5

// marginBytes lie on each side of a buffer. They keep it as aligned as any device asks.
const marginBytes = 1024

// A Loaded is a job whose operands are on a device, each buffer between canaries.
type Loaded struct {
	dev     *gpu.Device
	job     Job
	args    []launch.Arg
	buffers []buffer // by operand; nil for a scalar
}

type buffer interface {
	restore() error
	read() ([]byte, error)
	checkMargins() error
	free() error
}

// Load uploads a job's operands.
func Load(dev *gpu.Device, job Job) (*Loaded, error) {
	l := &Loaded{dev: dev, job: job}
	for _, operand := range job.Operands {
		arg, b, err := binders[operand.Type](dev, operand, job.Offset)
		if l.args, l.buffers = append(l.args, arg), append(l.buffers, b); err != nil {
			return nil, errors.Join(err, l.Free())
		}
	}
	return l, nil
}

// Free releases the buffers.
func (l *Loaded) Free() (err error) {
	for _, b := range l.buffers {
		if b != nil {
			err = errors.Join(err, b.free())
		}
	}
	return err
}

// Launch enqueues a kernel on the operands as they are.
func (l *Loaded) Launch(kernel Kernel) error { return kernel.Launch(l.dev, l.job.Type, l.args...) }

// restore gives the operands that are updated, or all that are written, their first contents.
func (l *Loaded) restore(all bool) error {
	for i, operand := range l.job.Operands {
		if operand.Written && (all || operand.Read) {
			if err := l.buffers[i].restore(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Outputs launches a kernel once, and returns what each written operand then
// holds. It fails if the kernel has written where it must not.
func (l *Loaded) Outputs(kernel Kernel) ([][]byte, error) {
	if err := l.restore(true); err != nil {
		return nil, err
	}
	if err := l.Launch(kernel); err != nil {
		return nil, err
	}
	if err := l.dev.Sync(); err != nil {
		return nil, err
	}
	outputs := make([][]byte, len(l.buffers))
	for i, operand := range l.job.Operands {
		if l.buffers[i] == nil {
			continue
		}
		var err error
		if outputs[i], err = inspect(operand, l.buffers[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", operand.Name, err)
		}
	}
	return outputs, nil
}

func inspect(operand Operand, b buffer) ([]byte, error) {
	const largestReread = 4 << 20 // beyond which it would be most of a tuning's time
	if err := b.checkMargins(); err != nil || !operand.Written && len(operand.Data) > largestReread {
		return nil, err
	}
	data, err := b.read()
	if err != nil || operand.Written {
		return data, err
	}
	if !bytes.Equal(data, operand.Data) {
		return nil, errors.New("the kernel changed it, though it is an input")
	}
	return nil, nil
}

// Time returns the mean time of several launches in a row, from the first contents.
func (l *Loaded) Time(kernel Kernel, launches int) (time.Duration, error) {
	if err := l.restore(false); err != nil {
		return 0, err
	}
	spent, err := gpu.Time(l.dev, func() (err error) {
		for i := 0; i < launches && err == nil; i++ {
			err = l.Launch(kernel)
		}
		return err
	})
	return max(spent/time.Duration(launches), 1), errors.Join(err, l.dev.Sync())
}

// A Timer takes one sample of the time of a launch.
type Timer func() (time.Duration, error)

// Timer builds and warms up a kernel. Each sample then has enough launches to
// hide the clock's steps, unless running on its own outputs makes it fault.
func (l *Loaded) Timer(kernel Kernel) (Timer, error) {
	const sampleTime, mostLaunches = 2 * time.Millisecond, 200
	if _, err := l.Time(kernel, 1); err != nil {
		return nil, err
	}
	once, err := l.Time(kernel, 1)
	if err != nil {
		return nil, err
	}
	launches := int(min(sampleTime/once+1, mostLaunches))
	return func() (time.Duration, error) {
		spent, err := l.Time(kernel, launches)
		if errors.Is(err, gpu.ErrFault) && launches > 1 {
			launches = 1
			return l.Time(kernel, 1)
		}
		return spent, err
	}, nil
}

// Median takes up to so many samples, and fewer once they have taken longer than the limit.
func (t Timer) Median(samples int, limit time.Duration) (time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || len(times) < samples && time.Since(start) < limit; {
		spent, err := t()
		if err != nil {
			return 0, err
		}
		times = append(times, spent)
	}
	return Median(times), nil
}

// Median is the middle one of some times.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

var binders = map[string]func(*gpu.Device, Operand, int) (launch.Arg, buffer, error){
	"bool": bind[bool], "int8": bind[int8], "int16": bind[int16], "int32": bind[int32], "int64": bind[int64],
	"uint8": bind[uint8], "uint16": bind[uint16], "uint32": bind[uint32], "uint64": bind[uint64],
	"float16": bind[gpu.Float16], "bfloat16": bind[gpu.BFloat16], "float32": bind[float32], "float64": bind[float64],
	"int": func(_ *gpu.Device, operand Operand, _ int) (launch.Arg, buffer, error) {
		return launch.Value(elements[int](operand.Data)[0]), nil, nil
	},
}

func elements[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

type guarded[T gpu.Element] struct {
	dev                        *gpu.Device
	data                       []byte
	whole, before, view, after *gpu.Buffer[T]
	spare                      *gpu.Buffer[T] // the first contents, if there is room
}

func bind[T gpu.Element](dev *gpu.Device, operand Operand, offset int) (launch.Arg, buffer, error) {
	data := elements[T](operand.Data)
	if operand.Form == launch.Scalar {
		return launch.Value(data[0]), nil, nil
	}
	margin := elements[T](bytes.Repeat([]byte{Canary}, marginBytes))
	start := len(margin) + offset
	end := start + len(data)
	whole, err := gpu.Alloc[T](dev, end+len(margin))
	if err != nil {
		return launch.Arg{}, nil, err
	}
	g := &guarded[T]{
		dev: dev, data: operand.Data, whole: whole,
		before: whole.Slice(offset, start), view: whole.Slice(start, end), after: whole.Slice(end, whole.Len()),
	}
	if err = errors.Join(g.before.Write(margin), g.view.Write(data), g.after.Write(margin)); err == nil && operand.Written {
		if g.spare, err = gpu.Upload(dev, data); errors.Is(err, gpu.ErrOutOfMemory) {
			err = nil // restore then copies from the host
		}
	}
	if err != nil || operand.Form != launch.Paged {
		return launch.Buffer(g.view), g, err
	}
	batch, err := gpu.NewBatch(dev, g.view)
	return launch.Batch(batch), g, err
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

// checkMargins also mends them, so that the next kernel is not blamed.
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
