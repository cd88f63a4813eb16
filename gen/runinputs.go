package gen

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
	"github.com/kerngen/kerngen/gen/internal/trial"
	"github.com/kerngen/kerngen/gen/internal/values"
)

// inputs are the arguments of a run, as given or as made up.
type inputs struct {
	kernel   *plan.Kernel
	variant  *plan.Variant
	given    map[string]values.Array
	integers map[string]int64 // sizes, and the arguments that the shape uses
	grid     []int64          // the shape, or else the item count
	shapes   map[int][]int64  // of each buffer, by slot
}

func gather(k *plan.Kernel, options RunOptions) (*inputs, error) {
	in := &inputs{kernel: k, given: map[string]values.Array{}, integers: map[string]int64{}, shapes: map[int][]int64{}}
	i := slices.IndexFunc(k.Variants, func(v *plan.Variant) bool { return options.Type == "" || v.Type == options.Type })
	if i < 0 && k.Types == nil {
		return nil, fmt.Errorf("the kernel has no T to be %s", options.Type)
	} else if i < 0 {
		return nil, fmt.Errorf("the kernel's T cannot be %s%s", options.Type, diag.Choices(options.Type, k.Types))
	}
	in.variant = k.Variants[i]
	for _, name := range slices.Sorted(maps.Keys(options.Inputs)) {
		if err := in.read(name, options.Inputs[name]); err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
	}
	in.learnExtents()
	for _, size := range k.Sizes {
		if _, ok := in.integers[size.Name.Text]; !ok {
			in.integers[size.Name.Text] = append(slices.Clip(size.Values), max(size.Min, min(size.Max, defaultExtent)))[0]
		}
	}
	for _, arg := range k.Args {
		if arg.PerItem() {
			for _, name := range plan.Product(arg.Dims).Fold(in.integers).Names() {
				in.integers[name] = defaultExtent
			}
		}
	}
	// With a size that fits no variant the first stays, and the launch says what is wrong.
	if i = slices.IndexFunc(k.Variants, in.fits); i >= 0 {
		in.variant = k.Variants[i]
	}
	if k.Source != nil {
		return in, in.settleSource(options.Items)
	}
	if err := in.settleGrid(options.Items); err != nil {
		return nil, err
	}
	return in, in.checkShapes()
}

func (in *inputs) fits(v *plan.Variant) bool {
	for name, value := range v.Sizes {
		if in.integers[name] != value {
			return false
		}
	}
	return v.Type == in.variant.Type
}

func (in *inputs) read(name, text string) error {
	t, single := ir.Int, true
	var names []string
	for _, size := range in.kernel.OpenSizes() {
		names = append(names, size.Name.Text)
	}
	for _, arg := range in.kernel.Args {
		if arg.Reads() || in.kernel.Source != nil {
			names = append(names, arg.Name.Text)
		}
		if arg.Name.Text == name {
			t, single = in.variant.Stored(arg), arg.Mode == spec.Scalar
		}
	}
	if !slices.Contains(names, name) {
		if names == nil {
			return errors.New("the kernel takes no inputs")
		}
		return fmt.Errorf("the kernel reads nothing of that name%s", diag.Choices(name, names))
	}
	array, err := readValues(t, text)
	if err != nil {
		return err
	}
	if single && array.Len() != 1 {
		return fmt.Errorf("want one value, not %d", array.Len())
	}
	if in.given[name] = array; single && t.IsInteger() {
		in.integers[name] = array.Int(0)
	}
	return nil
}

func readValues(t *ir.Type, text string) (values.Array, error) {
	if !strings.HasSuffix(strings.ToLower(text), ".npy") {
		return values.Parse(t, text)
	}
	file, err := os.ReadFile(text)
	if err != nil {
		return values.Array{}, diag.AtPath(text, err)
	}
	array, err := values.DecodeNPY(t, file)
	if err != nil {
		err = fmt.Errorf("%s: %w", text, err)
	}
	return array, err
}

// largestInteger keeps random integers usable as indexes of the kernel's tables.
func (in *inputs) largestInteger() int64 {
	largest := int64(100)
	for _, arg := range in.kernel.Args {
		shape, err := in.shapeOf(arg)
		if err != nil || arg.Mode != spec.Lookup && !arg.Contended() {
			continue
		}
		entry := len(shape) - len(arg.Dims) // the axis at which an entry's own extents start
		if array, ok := in.given[arg.Name.Text]; ok && arg.Slice {
			largest = min(largest, array.Len()/max(product(shape[entry:]), 1)-1)
		} else {
			largest = min(largest, product(shape[:max(entry, 1)])-1)
		}
	}
	return max(largest, 0)
}

// job makes up what is not given, in no more than so many bytes.
func (in *inputs) job(memory int64) (trial.Job, error) {
	job := trial.Job{Type: in.variant.Type}
	for _, size := range in.kernel.OpenSizes() {
		array, _ := values.Parse(ir.Int, fmt.Sprint(in.integers[size.Name.Text]))
		job.Operands = append(job.Operands, trial.Operand{Type: "int", Data: array.Data})
	}
	source, room := rand.New(rand.NewPCG(1, 2)), float64(min(memory, hostMemory()/3))
	for slot, param := range in.kernel.Describe().Params {
		arg := in.kernel.Args[slot]
		t := in.variant.Stored(arg)
		shape, err := in.shapeOf(arg)
		if err != nil {
			return job, err
		}
		count := 1.0
		for _, extent := range shape {
			count *= float64(extent)
		}
		array, given := in.given[arg.Name.Text]
		extent, inShape := in.integers[arg.Name.Text]
		if room -= count * float64(t.Bytes); room < 0 && !given {
			return job, fmt.Errorf("%s would have %.0f elements, which do not fit in memory", arg.Name.Text, count)
		}
		switch {
		case given && (param.Form == launch.Table || in.kernel.Source != nil && array.Len() != product(shape)):
			shape = []int64{array.Len()}
		case given:
		case inShape:
			if array, err = values.Parse(t, fmt.Sprint(extent)); err != nil {
				return job, fmt.Errorf("%s needs a value: %w", arg.Name.Text, err)
			}
		case !arg.Reads() || arg.Contended():
			array = values.Zeros(t, int64(count))
		default:
			array = values.Random(t, int64(count), in.largestInteger(), source)
		}
		in.shapes[slot] = shape
		job.Operands = append(job.Operands, trial.Operand{Type: t.Name, Form: param.Form, Data: array.Data, Written: arg.Writes()})
	}
	return job, nil
}
