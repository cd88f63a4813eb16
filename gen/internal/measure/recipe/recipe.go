// Package recipe decides what a kernel is tried on. It takes the inputs that the
// user gives, settles the sizes and shapes that they leave open, and says how to
// make up the rest. Package sample follows those recipes, here and in generated tests.
package recipe

import (
	"fmt"
	"go/constant"
	"math"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Signature describes a kernel's parameters to package sample.
func Signature(k *plan.Kernel) sample.Signature {
	const fastTolerance = 1e-3
	s := sample.Signature{Tolerance: k.Test.Tolerance}
	if s.Tolerance == 0 && k.Math == "fast" {
		s.Tolerance = fastTolerance
	}
	for _, size := range k.OpenSizes() {
		s.Params = append(s.Params, sample.Param{Name: size.Name.Text, Type: "int"})
	}
	inexact, racy := k.HasInexactKey(), k.Racy()
	for slot, param := range k.Describe().Params {
		arg, compared := k.Args[slot], k.Test.Compared(param.Name)
		if arg.Nibbles != nil {
			arg.Elem = ir.Scalar(arg.Elem).Go
		}
		s.Params = append(s.Params, sample.Param{
			Name: param.Name, Type: arg.Elem, Layouts: layoutsOf(k, arg), Form: param.Form, Read: param.Form != launch.Scalar && arg.Reads(), Written: arg.Writes(),
			Overwritten: k.Source == nil && param.Access == launch.Write, Offsets: arg.Offsets, Scatter: arg.Mode == spec.Scatter,
			Unsettled: arg.Writes() && !arg.Contended() && inexact,
			Racy:      racy[slot] && compared == "", AnyOrder: compared == spec.Sorted,
			Restored: arg.Mode == spec.Atomic || arg.Mode == spec.Accum && k.Variants[0].Merge(slot).IsIdempotent(),
		})
	}
	return s
}

func layoutsOf(k *plan.Kernel, arg spec.Arg) (layouts map[string]string) {
	for _, v := range k.Variants {
		if name := v.ElementName(arg); k.Records[name] != nil {
			if layouts == nil {
				layouts = map[string]string{}
			}
			layouts[name] = v.Stored(arg).Layout()
		}
	}
	return layouts
}

// Job makes up what is not given, and fails if that would not fit the device or the host.
func (in *Inputs) Job(dev *gpu.Device) (trial.Job, error) {
	c, err := in.recipe(min(dev.Info().Memory, hostMemory()/3))
	if err != nil {
		return trial.Job{}, err
	}
	return Signature(in.Kernel).Job(c, in.given)
}

// recipe says how to make the arguments that are not given, in no more than so many bytes.
func (in *Inputs) recipe(memory int64) (sample.Case, error) {
	c, room := sample.Case{Type: in.Variant.Type, Pages: in.pages()}, float64(memory)
	c.Alone = len(in.Kernel.Racy()) > 0 && in.Items() <= 1 && !in.Kernel.Op.ByElement && !in.Kernel.HasRounds()
	for _, size := range in.Kernel.OpenSizes() {
		c.Inputs = append(c.Inputs, sample.Input{Values: fmt.Sprint(in.integers[size.Name.Text])})
	}
	for slot, arg := range in.Kernel.Args {
		if in.absent[arg.Name.Text] {
			c.Inputs = append(c.Inputs, sample.Input{Nil: true})
			continue
		}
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
		if room -= count * float64(in.Variant.Stored(arg).Bytes); room < 0 && !given {
			return c, fmt.Errorf("%s would have %.0f elements, which do not fit in memory", arg.Name.Text, count)
		}
		input := sample.Input{Count: int64(count)}
		switch {
		case given && (isTable(arg) || arg.Ragged || in.Kernel.Source != nil && array.Len() != product(shape)):
			shape, input.Count = []int64{array.Len()}, array.Len()
		case given:
		case arg.Offsets:
			input.Bounds, input.Offsets = fmt.Sprint("0,", min(in.elements, greatest(in.Variant.Stored(arg)))), true
		case inShape:
			input = sample.Input{Values: fmt.Sprint(extent)}
		case arg.Reads() && (!arg.Contended() || in.Kernel.Test.HasRange(arg.Name.Text)):
			input.Bounds, input.Distinct = in.bounds(arg)
		case arg.Mode == spec.Accum:
			input.Fill = identity(in.Variant.Merge(slot), in.Variant.Stored(arg))
		}
		in.shapes[slot], c.Inputs = shape, append(c.Inputs, input)
	}
	return c, nil
}

// identity is the value at which made-up bins start, or empty for 0.
func identity(merge ir.Merge, t *ir.Type) string {
	switch c, finite := merge.Identity(t).(*ir.Const); {
	case finite && constant.Sign(c.Value) == 0:
		return ""
	case finite:
		return c.Text()
	case merge == ir.Min:
		return "+Inf"
	}
	return "-Inf"
}

// pages cuts an awkward batch into ragged ones, of which one is empty. There are
// no more of them than the entries of any table, which the body may index with page().
func (in *Inputs) pages() []int64 {
	items := in.Items()
	if !in.scale.awkward || !in.Kernel.HasBatch() || in.Kernel.Source != nil || items < 4 {
		return nil
	}
	pages := []int64{items/3 | 1, 0, 1}
	for _, arg := range in.Kernel.Args {
		if arg.Mode != spec.Scalar && !arg.PerItem() {
			pages = pages[:max(0, min(int64(len(pages)), in.entries(arg)-1))]
		}
	}
	for _, n := range pages {
		items -= n
	}
	return append(pages, items)
}

func isTable(arg spec.Arg) bool { return arg.Slice && !arg.PerItem() }

// bounds are those of an argument's made-up values. Indexes of a scatter are
// distinct, since of several writes to one place any may stay.
func (in *Inputs) bounds(arg spec.Arg) (bounds string, distinct bool) {
	var each []string
	for _, c := range in.Variant.Stored(arg).Columns() {
		bounds, distinct = in.boundsOf(c.Type, in.Kernel.Test.Range(arg.Name.Text+c.Path))
		each = append(each, bounds)
	}
	return strings.Join(each, ";"), distinct
}

func (in *Inputs) boundsOf(t *ir.Type, wanted *spec.Range) (bounds string, distinct bool) {
	switch {
	case t.Kind == ir.Boolean && (wanted == nil || !in.Variant.Stored(*in.Kernel.Arg(wanted.Argument())).IsScalar()):
		return "false,true", false
	case wanted != nil && wanted.Index.Text != "":
		table := *in.Kernel.Arg(wanted.Index.Text)
		return fmt.Sprint("0,", min(max(in.entries(table)-1, 0), greatest(t))), table.Mode == spec.Scatter
	case wanted != nil:
		return wanted.Min.Text + "," + wanted.Max.Text, false
	case t.Packed:
		return "0,255", false
	case t.Kind == ir.Float:
		return "0,1", false
	}
	// Small integers are usable both as divisors and as indexes of any of the tables.
	largest := int64(100)
	for slot, table := range in.Kernel.Args {
		if table.Mode == spec.Lookup || table.Contended() && !in.Variant.IsCounters(slot) {
			largest = max(min(largest, in.entries(table)-1), 0)
		}
	}
	return fmt.Sprintf("%d,%d", min(largest, 1), largest), false
}

// entries counts the values that an argument's first index can take.
func (in *Inputs) entries(arg spec.Arg) int64 {
	shape, err := in.shapeOf(arg)
	if err != nil || len(shape) == 0 {
		return 1 // the error is met again where the argument is made
	}
	own := len(shape) - len(in.Kernel.OwnDims(arg)) // the axis at which an entry's own extents start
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

// guess gives an integer argument the value nearest to a wish that its type and range allow.
func (in *Inputs) guess(name string, wish int64) {
	if arg := in.Kernel.Arg(name); arg != nil {
		wish = min(wish, greatest(in.Variant.Stored(*arg)))
	}
	if wanted := in.Kernel.Test.Range(name); wanted != nil && wanted.Index.Text == "" {
		least, _ := strconv.ParseInt(wanted.Min.Text, 10, 64) // CheckTest has parsed them
		most, _ := strconv.ParseInt(wanted.Max.Text, 10, 64)
		wish = max(least, min(wish, most))
	}
	in.integers[name] = wish
}

// hostMemory is the memory of the Go device, which is the machine's own.
func hostMemory() int64 {
	dev, err := gpu.Open("go")
	if err != nil {
		return math.MaxInt64
	}
	memory := dev.Info().Memory
	_ = dev.Close() // it holds nothing
	return memory
}
