package gen

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/measure"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// runTimeSource lets a twin be built anywhere, with no module and no network.
//
//go:embed gpu internal/measure/trial
var runTimeSource embed.FS

// RunOptions say what [Run] executes, where and on what.
type RunOptions struct {
	Spec   string // the path of the spec file
	Kernel string // by its name in the spec or in Go; the default is the first
	Type   string // what T is; the default is the first that the kernel lists
	Device string // as for [gpu.Open]
	// Inputs holds arguments and open sizes by name. A value is a list such as
	// 1,2,3 or the path of a .npy file, or nil for an optional argument. What is
	// not given is random, and the same each time.
	Inputs map[string]string
	// Items is the item count. If it is 0 the inputs settle it, or else it is about a million.
	Items int64
	// Verify fails the run unless its outputs are the twin's, which takes the go
	// command, and the kernel passes its worked examples.
	Verify bool
}

// A RunReport is what [Run] did.
type RunReport struct {
	Kernel   string         // its name with the type and sizes, such as "sort (T = int32, N = 16)"
	Device   gpu.DeviceInfo // where it ran
	Scalars  []Values       // the scalar arguments, as given or as made up
	Outputs  []Values       // the buffers that the kernel writes, in the order of the spec
	Time     time.Duration  // of one launch, the median of several
	Bytes    int64          // that the launch must at least read and write
	Verified []string       // with Verify, what the kernel agrees with: the twin, and each example
	// Uncompared names, with Verify, the outputs that may depend on the order of atomic calls.
	Uncompared []string
}

// Values are the elements of one argument.
type Values struct {
	Name  string  // as in the spec
	Shape []int64 // empty for a single value
	array values.Array
}

// Len counts the elements.
func (v Values) Len() int64 { return v.array.Len() }

// Text formats the element at an index in row-major order. It panics unless 0 <= i < v.Len().
func (v Values) Text(i int64) string { return v.array.Text(i) }

// NPY returns the values as a .npy file. NumPy has no bfloat16, so that becomes float32.
func (v Values) NPY() []byte { return v.array.EncodeNPY(v.Shape) }

// Run generates, builds and executes one kernel. Only the Go device needs a Go toolchain.
//
// When ctx ends, Run fails with its error. Launches on CUDA and OpenCL cannot be
// stopped, so it waits for those in hand.
func Run(ctx context.Context, options RunOptions) (report *RunReport, err error) {
	if options.Items < 0 {
		return nil, fmt.Errorf("the item count %d is negative", options.Items)
	}
	s, err := project.Load(options.Spec)
	if err != nil {
		return nil, err
	}
	k, err := s.Kernel(options.Kernel)
	if err != nil {
		return nil, err
	}
	request := recipe.Request{Type: options.Type, Given: options.Inputs, Items: options.Items}
	inputs, err := recipe.Gather(k, request, recipe.Scale{Elements: measure.DefaultElements})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.Name.Text, err)
	}
	dev, err := gpu.Open(options.Device)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	job, err := inputs.Job(dev)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.Name.Text, err)
	}
	runner := measure.Runner{Spec: s, Device: dev, RunTime: runTimeSource}
	printing := job
	printing.Prints = true
	result, err := runner.Execute(ctx, inputs.Narrowed(), printing)
	if err != nil {
		return nil, err
	}
	report = newRunReport(inputs, job, result)
	report.Device = dev.Info()
	if options.Verify {
		if report.Verified, report.Uncompared, err = runner.Verify(ctx, inputs, job, result.Outputs); err != nil {
			return nil, fmt.Errorf("%s: %w", report.Kernel, err)
		}
	}
	return report, nil
}

func newRunReport(in *recipe.Inputs, job trial.Job, result trial.Result) *RunReport {
	k := in.Kernel
	report := &RunReport{Kernel: k.Name.Text, Time: result.Time, Bytes: job.Bytes()}
	var bound []string
	if job.Type != "" {
		bound = append(bound, "T = "+job.Type)
	}
	for _, size := range k.Sizes {
		bound = append(bound, fmt.Sprintf("%s = %d", size.Name.Text, in.Size(size.Name.Text)))
	}
	if bound != nil {
		report.Kernel += " (" + strings.Join(bound, ", ") + ")"
	}
	for slot, arg := range k.Args {
		at := len(k.OpenSizes()) + slot
		array := values.Array{Type: in.Variant.Stored(arg), Data: job.Operands[at].Data}
		if job.Operands[at].Form == launch.Scalar {
			report.Scalars = append(report.Scalars, Values{Name: arg.Name.Text, array: array})
		} else if job.Operands[at].Written {
			array.Data = result.Outputs[at]
			report.Outputs = append(report.Outputs, Values{Name: arg.Name.Text, Shape: in.Shape(slot), array: array})
		}
	}
	return report
}
