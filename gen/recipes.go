package gen

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/sample"
	"github.com/kerngen/kerngen/gen/internal/spec"
	"github.com/kerngen/kerngen/gen/internal/trial"
)

func signatureOf(k *plan.Kernel) sample.Signature {
	const fastTolerance = 1e-3
	s := sample.Signature{Tolerance: k.Test.Tolerance}
	if s.Tolerance == 0 && k.Math == "fast" {
		s.Tolerance = fastTolerance
	}
	for _, size := range k.OpenSizes() {
		s.Params = append(s.Params, sample.Param{Name: size.Name.Text, Type: "int"})
	}
	for slot, param := range k.Describe().Params {
		arg := k.Args[slot]
		s.Params = append(s.Params, sample.Param{
			Name: param.Name, Type: arg.Elem, Form: param.Form, Read: param.Form != launch.Scalar && arg.Reads(), Written: arg.Writes(),
			Overwritten: k.Source == nil && param.Access == launch.Write,
		})
	}
	return s
}

// job makes up what is not given, in no more than so many bytes.
func (in *inputs) job(memory int64) (trial.Job, error) {
	c, err := in.recipe(min(memory, hostMemory()/3))
	if err != nil {
		return trial.Job{}, err
	}
	return signatureOf(in.kernel).Job(c, in.given)
}

// recipe says how to make the arguments that are not given, in no more than so many bytes.
func (in *inputs) recipe(memory int64) (sample.Case, error) {
	c, room := sample.Case{Type: in.variant.Type}, float64(memory)
	for _, size := range in.kernel.OpenSizes() {
		c.Inputs = append(c.Inputs, sample.Input{Values: fmt.Sprint(in.integers[size.Name.Text])})
	}
	for slot, arg := range in.kernel.Args {
		shape, err := in.shapeOf(arg)
		if err != nil {
			return c, err
		}
		count := 1.0
		for _, extent := range shape {
			count *= float64(extent)
		}
		array, given := in.given[arg.Name.Text]
		extent, inShape := in.integers[arg.Name.Text]
		if room -= count * float64(in.variant.Stored(arg).Bytes); room < 0 && !given {
			return c, fmt.Errorf("%s would have %.0f elements, which do not fit in memory", arg.Name.Text, count)
		}
		input := sample.Input{Count: int64(count)}
		switch {
		case given && (isTable(arg) || in.kernel.Source != nil && array.Len() != product(shape)):
			shape, input.Count = []int64{array.Len()}, array.Len()
		case given:
		case inShape:
			input = sample.Input{Values: fmt.Sprint(extent)}
		case arg.Reads() && (!arg.Contended() || in.kernel.Test.Range(arg.Name.Text) != nil):
			input.Bounds, input.Distinct = in.bounds(arg)
		}
		in.shapes[slot], c.Inputs = shape, append(c.Inputs, input)
	}
	return c, nil
}

func isTable(arg spec.Arg) bool { return arg.Slice && !arg.PerItem() }

// bounds are those of an argument's made-up values. Indexes of a scatter are
// distinct, since of several writes to one place any may stay.
func (in *inputs) bounds(arg spec.Arg) (bounds string, distinct bool) {
	t, wanted := in.variant.Stored(arg), in.kernel.Test.Range(arg.Name.Text)
	switch {
	case wanted != nil && wanted.Index.Text != "":
		table := *findArg(in.kernel, wanted.Index.Text)
		return fmt.Sprint("0,", min(max(in.entries(table)-1, 0), greatest(t))), table.Mode == spec.Scatter
	case wanted != nil:
		return wanted.Min.Text + "," + wanted.Max.Text, false
	case t.Kind == ir.Boolean:
		return "false,true", false
	case t.Kind == ir.Float:
		return "0,1", false
	}
	// Small integers are usable both as divisors and as indexes of any of the tables.
	largest := int64(100)
	for _, table := range in.kernel.Args {
		if table.Mode == spec.Lookup || table.Contended() {
			largest = max(min(largest, in.entries(table)-1), 0)
		}
	}
	return fmt.Sprintf("%d,%d", min(largest, 1), largest), false
}

// entries counts the values that an argument's first index can take.
func (in *inputs) entries(arg spec.Arg) int64 {
	shape, err := in.shapeOf(arg)
	if err != nil || len(shape) == 0 {
		return 1 // the error is met again where the argument is made
	}
	own := len(shape) - len(in.kernel.OwnDims(arg)) // the axis at which an entry's own extents start
	if array, ok := in.given[arg.Name.Text]; ok && arg.Slice {
		return array.Len() / max(product(shape[own:]), 1)
	}
	return product(shape[:max(own, 1)])
}

func greatest(t *ir.Type) int64 {
	if t.Kind == ir.Unsigned && t.Bits() < 64 {
		return 1<<t.Bits() - 1
	}
	return math.MaxInt64 >> (64 - t.Bits())
}

func findArg(k *plan.Kernel, name string) *spec.Arg {
	if i := slices.IndexFunc(k.Args, func(arg spec.Arg) bool { return arg.Name.Text == name }); i >= 0 {
		return &k.Args[i]
	}
	return nil
}

// guess gives an integer argument the value nearest to a wish that its type and range allow.
func (in *inputs) guess(name string, wish int64) {
	if arg := findArg(in.kernel, name); arg != nil {
		wish = min(wish, greatest(in.variant.Stored(*arg)))
	}
	if wanted := in.kernel.Test.Range(name); wanted != nil && wanted.Index.Text == "" {
		least, _ := strconv.ParseInt(wanted.Min.Text, 10, 64) // checkTest has parsed them
		most, _ := strconv.ParseInt(wanted.Max.Text, 10, 64)
		wish = max(least, min(wish, most))
	}
	in.integers[name] = wish
}
