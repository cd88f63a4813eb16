// Package trial launches a kernel on data whose types are known only at run
// time. It needs nothing but the run time, so that a program which holds a twin
// can be built around it.
package trial

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// A Job is one launch.
type Job struct {
	Type     string  // what T is
	Offset   int     // in elements, of each buffer from an aligned address
	Pages    []int64 // the items in each page of a batch; nil for one page
	Operands []Operand
	Alone    bool // the body runs at most once
	Prints   bool // what the body prints is wanted, once
	Restored bool // each launch that is timed must start from the first contents
}

// An Operand is an open size or an argument.
type Operand struct {
	Name, Type    string
	Width         int // of an element in a buffer, in bytes
	Form          launch.Form
	Data          []byte
	Read, Written bool
	Nil           bool // an optional buffer that is left out
}

// A Result is what a job gave.
type Result struct {
	Outputs [][]byte // for each operand; nil unless it is written
	Time    time.Duration
	Failure string // in place of an error, between programs
}

// A Kernel is a launch.Kernel or a launch.SourceKernel.
type Kernel interface {
	Launch(q gpu.Queue, elementType string, args ...launch.Arg) error
}

// Bytes counts each input as read once, and each output as written once.
func (job Job) Bytes() (bytes int64) {
	for _, operand := range job.Operands {
		for _, moved := range []bool{operand.Read, operand.Written} {
			if moved {
				bytes += int64(len(operand.Data))
			}
		}
	}
	return bytes
}

// An Executor launches a job once, and returns what each written operand then holds.
type Executor func(Job) ([][]byte, error)

// On executes a kernel's jobs on a device; see [Loaded.Outputs].
func On(dev *gpu.Device, kernel Kernel) Executor {
	return func(job Job) ([][]byte, error) {
		loaded, err := Load(dev, job)
		if err != nil {
			return nil, err
		}
		outputs, err := loaded.Outputs(kernel)
		return outputs, errors.Join(err, loaded.Free())
	}
}

// Run launches a job once for its outputs, and a few more times for the median time.
func Run(ctx context.Context, dev *gpu.Device, kernel Kernel, job Job) (result Result, err error) {
	loaded, err := Load(dev, job)
	if err != nil {
		return result, err
	}
	if result.Outputs, err = loaded.Outputs(kernel); err == nil {
		result.Time, err = Timer(func() (time.Duration, error) { return loaded.Time(kernel, 1) }).Median(ctx, 9, time.Second)
	}
	return result, errors.Join(err, loaded.Free())
}

// Serve is the whole of a program that runs one job on the Go device. It reads
// the job from standard input, and writes the result to standard output.
// If the input ends before that, nobody waits for the result, and it exits.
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
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends the input too
		os.Exit(1)
	}()
	dev, err := gpu.Open("go")
	if err != nil {
		return Result{}, err
	}
	result, err := Run(context.Background(), dev, kernel, job)
	return result, errors.Join(err, dev.Close())
}
