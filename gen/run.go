package gen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/dialect"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/sample/recipe"
	"github.com/kerngen/kerngen/gen/internal/trial"
	"github.com/kerngen/kerngen/gen/internal/values"
)

// RunOptions say what to run.
type RunOptions struct {
	Spec   string
	Kernel string // by its name in the spec or in Go; the default is the first
	Type   string // what T is; the default is the first that the kernel lists
	Device string // as for gpu.Open
	// Inputs holds arguments and open sizes by name. A value is a list such as
	// 1,2,3 or the path of a .npy file. What is not given is random.
	Inputs map[string]string
	// Items is the item count. If it is 0 the inputs settle it, or else it is about a million.
	Items int64
	// Verify fails the run unless its outputs are the twin's, which takes the go
	// command, and the kernel passes its worked examples.
	Verify bool
}

// A RunReport is what Run did.
type RunReport struct {
	Kernel   string // its name, with the type and sizes
	Device   gpu.DeviceInfo
	Scalars  []Values
	Outputs  []Values
	Time     time.Duration // of one launch, the median of several
	Bytes    int64         // that the launch must at least read and write
	Verified []string      // what the kernel was found to agree with
}

// Values are the elements of one argument.
type Values struct {
	Name  string
	Shape []int64 // empty for a scalar
	array values.Array
}

// Len counts the elements.
func (v Values) Len() int64 { return v.array.Len() }

// Text formats the element at an index in row-major order.
func (v Values) Text(i int64) string { return v.array.Text(i) }

// NPY returns the values as a .npy file.
func (v Values) NPY() []byte { return v.array.EncodeNPY(v.Shape) }

// Run generates, builds and executes one kernel. Only the Go device needs a Go toolchain.
func Run(options RunOptions) (report *RunReport, err error) {
	if options.Items < 0 {
		return nil, fmt.Errorf("the item count %d is negative", options.Items)
	}
	s := load(options.Spec)
	if err := s.failure(); err != nil {
		return nil, err
	}
	k, err := chooseKernel(s.kernels, options.Kernel)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Spec, err)
	}
	inputs, err := recipe.Gather(k, recipe.Request{Type: options.Type, Given: options.Inputs, Items: options.Items}, recipe.Scale{Elements: defaultElements})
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
	result, err := execute(dev, inputs.Narrowed(), job)
	if err != nil {
		return nil, err
	}
	report = newRunReport(inputs, job, result)
	if report.Device = dev.Info(); options.Verify {
		if report.Verified, err = verify(dev, inputs, job, result.Outputs); err != nil {
			return nil, fmt.Errorf("%s: %w", report.Kernel, err)
		}
	}
	return report, nil
}

func chooseKernel(kernels []*plan.Kernel, name string) (*plan.Kernel, error) {
	i := slices.IndexFunc(kernels, func(k *plan.Kernel) bool { return name == "" || k.Name.Text == name || k.GoName() == name })
	if i >= 0 {
		return kernels[i], nil
	}
	var names []string
	for _, k := range kernels {
		names = append(names, k.Name.Text)
	}
	return nil, fmt.Errorf("no kernel %q%s", name, diag.Choices(name, names))
}

func noHeader(string) string { return "" }

func execute(dev *gpu.Device, k *plan.Kernel, job trial.Job) (trial.Result, error) {
	if k.HandWritten == nil && dev.Info().ID == "go" {
		return runTwin(k, job)
	}
	kernel, err := launchable(k)
	if err != nil {
		return trial.Result{}, err
	}
	return trial.Run(dev, kernel, job)
}

// launchable is a kernel for CUDA and OpenCL.
func launchable(k *plan.Kernel) (trial.Kernel, error) {
	if k.HandWritten != nil {
		return k.HandWritten, nil
	}
	return withSources(k)
}

// withSources is the descriptor that the wrapper would hold, less the twins.
func withSources(k *plan.Kernel) (*launch.Kernel, error) {
	described := k.Describe()
	for i, v := range k.Variants {
		var cudaErr, openCLErr error
		described.Variants[i].CUDA, cudaErr = render.Source(v, dialect.CUDA, noHeader)
		described.Variants[i].OpenCL, openCLErr = render.Source(v, dialect.OpenCL, noHeader)
		if err := errors.Join(cudaErr, openCLErr); err != nil {
			return nil, err
		}
	}
	return described, nil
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
			continue
		}
		if arg.Writes() {
			array.Data = result.Outputs[at]
			report.Outputs = append(report.Outputs, Values{arg.Name.Text, in.Shape(slot), array})
		}
	}
	return report
}

// defaultElements is about how long Run makes the longest buffer when nothing says.
const defaultElements = 1 << 20
