package gen

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
	"github.com/kerngen/kerngen/gen/internal/values"
)

// inputs are the arguments of a run, as given or as made up.
type inputs struct {
	kernel   *plan.Kernel
	variant  *plan.Variant
	scale    scale
	given    map[string]values.Array
	integers map[string]int64 // sizes, and the arguments that the shape uses
	grid     []int64          // the shape, or else the item count
	perItem  int64            // the most elements that an item has in one buffer, if known
	shapes   map[int][]int64  // of each buffer, by slot
}

// A scale says how large to make what the inputs leave open.
type scale struct {
	elements int64 // about how long the longest buffer is
	// awkward asks for no more than so many items, an odd count, on a grid that is not square.
	awkward bool
	items   int64
}

func gather(k *plan.Kernel, options RunOptions, size scale) (*inputs, error) {
	in, err := newInputs(k, options.Type, size)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options.Inputs)) {
		if err := in.read(name, options.Inputs[name]); err != nil {
			return nil, fmt.Errorf("input %s: %w", name, err)
		}
	}
	return in, in.settle(options.Items)
}

func newInputs(k *plan.Kernel, elementType string, size scale) (*inputs, error) {
	in := &inputs{kernel: k, scale: size, given: map[string]values.Array{}, integers: map[string]int64{}, shapes: map[int][]int64{}}
	i := slices.IndexFunc(k.Variants, func(v *plan.Variant) bool { return elementType == "" || v.Type == elementType })
	if i < 0 && k.Types == nil {
		return nil, fmt.Errorf("the kernel has no T to be %s", elementType)
	} else if i < 0 {
		return nil, fmt.Errorf("the kernel's T cannot be %s%s", elementType, diag.Choices(elementType, k.Types))
	}
	in.variant = k.Variants[i]
	return in, nil
}

// settle makes up the sizes and extents that are not given, for so many items unless that is 0.
func (in *inputs) settle(items int64) error {
	k := in.kernel
	in.learnExtents()
	for _, size := range k.Sizes {
		if _, ok := in.integers[size.Name.Text]; !ok {
			in.integers[size.Name.Text] = append(slices.Clip(size.Values), max(size.Min, min(size.Max, defaultExtent)))[0]
		}
	}
	for _, arg := range k.Args {
		if arg.PerItem() {
			for _, name := range plan.Product(arg.Dims).Fold(in.integers).Names() {
				in.guess(name, defaultExtent)
			}
		}
	}
	// With a size that fits no variant the first stays, and the launch says what is wrong.
	if i := slices.IndexFunc(k.Variants, in.fits); i >= 0 {
		in.variant = k.Variants[i]
	}
	if k.Source != nil {
		return in.settleSource(items)
	}
	if err := in.settleGrid(items); err != nil {
		return err
	}
	return in.checkShapes()
}

// items counts the items, or a hand-written kernel's threads.
func (in *inputs) items() int64 {
	if in.kernel.Source == nil {
		return product(in.grid)
	}
	threads, _ := plan.Product(in.kernel.Source.Threads).Fold(in.integers).Constant()
	return threads
}

// narrowed is the kernel with only the variant for these inputs, which is less to render.
func (in *inputs) narrowed() *plan.Kernel {
	only := *in.kernel
	only.Variants = []*plan.Variant{in.variant}
	return &only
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

func isNPY(text string) bool { return strings.HasSuffix(strings.ToLower(text), ".npy") }

func readValues(t *ir.Type, text string) (values.Array, error) {
	if !isNPY(text) {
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
