// Package trial launches a kernel on data whose types are known only at run
// time. It needs nothing but the run time, so that a program which holds a twin
// can be built around it.
package trial

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// A Job is one launch.
type Job struct {
	Type     string // what T is
	Operands []Operand
}

// An Operand is an open size or an argument.
type Operand struct {
	Type    string
	Form    launch.Form
	Data    []byte
	Written bool
}

// A Result is what a job gave.
type Result struct {
	Outputs [][]byte // for each operand; nil unless it is written
	Time    time.Duration
	Failure string // in place of an error, between programs
}

// A bound operand is on the device.
type bound struct {
	arg         launch.Arg
	read, reset func([]byte) error
}

// A Kernel is a launch.Kernel or a launch.SourceKernel.
type Kernel interface {
	Launch(q gpu.Queue, elementType string, args ...launch.Arg) error
}

// Run launches a job once for its outputs, and a few more times for the median time.
func Run(dev *gpu.Device, kernel Kernel, job Job) (Result, error) {
	operands := make([]bound, len(job.Operands))
	args := make([]launch.Arg, len(job.Operands))
	for i, operand := range job.Operands {
		var err error
		if operands[i], err = binders[operand.Type](dev, operand); err != nil {
			return Result{}, err
		}
		args[i] = operands[i].arg
	}
	enqueue := func() error { return kernel.Launch(dev, job.Type, args...) }
	if err := enqueue(); err != nil {
		return Result{}, err
	}
	result := Result{Outputs: make([][]byte, len(operands))}
	for i, operand := range job.Operands {
		if operand.Written {
			result.Outputs[i] = make([]byte, len(operand.Data))
			if err := operands[i].read(result.Outputs[i]); err != nil {
				return Result{}, err
			}
		}
	}
	if err := dev.Sync(); err != nil {
		return Result{}, err
	}
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || len(times) < 9 && time.Since(start) < time.Second; {
		for i, operand := range job.Operands {
			if operand.Written {
				if err := operands[i].reset(operand.Data); err != nil {
					return Result{}, err
				}
			}
		}
		spent, err := gpu.Time(dev, enqueue)
		if err != nil {
			return Result{}, err
		}
		times = append(times, spent)
	}
	slices.Sort(times)
	result.Time = times[len(times)/2]
	return result, nil
}

var binders = map[string]func(*gpu.Device, Operand) (bound, error){
	"bool": bind[bool], "int8": bind[int8], "int16": bind[int16], "int32": bind[int32], "int64": bind[int64],
	"uint8": bind[uint8], "uint16": bind[uint16], "uint32": bind[uint32], "uint64": bind[uint64],
	"float16": bind[gpu.Float16], "bfloat16": bind[gpu.BFloat16], "float32": bind[float32], "float64": bind[float64],
	"int": func(_ *gpu.Device, operand Operand) (bound, error) {
		return bound{arg: launch.Value(elements[int](operand.Data)[0])}, nil
	},
}

func elements[T any](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

func bind[T gpu.Element](dev *gpu.Device, operand Operand) (bound, error) {
	if operand.Form == launch.Scalar {
		return bound{arg: launch.Value(elements[T](operand.Data)[0])}, nil
	}
	buffer, err := gpu.Upload(dev, elements[T](operand.Data))
	if err != nil {
		return bound{}, err
	}
	b := bound{
		arg:   launch.Buffer(buffer),
		read:  func(data []byte) error { return buffer.Read(elements[T](data)) },
		reset: func(data []byte) error { return buffer.Write(elements[T](data)) },
	}
	if operand.Form == launch.Paged {
		batch, err := gpu.NewBatch(dev, buffer)
		b.arg = launch.Batch(batch)
		return b, err
	}
	return b, nil
}

// Serve is the whole of a program that runs one job on the Go device. It reads
// the job from standard input, and writes the result to standard output.
func Serve(kernel *launch.Kernel) {
	result, err := serve(kernel)
	if err != nil {
		result.Failure = err.Error()
	}
	if err := gob.NewEncoder(os.Stdout).Encode(result); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(kernel *launch.Kernel) (Result, error) {
	var job Job
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return Result{}, err
	}
	dev, err := gpu.Open("go")
	if err != nil {
		return Result{}, err
	}
	result, err := Run(dev, kernel, job)
	return result, errors.Join(err, dev.Close())
}
