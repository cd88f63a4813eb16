package recipe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// defaultExtent is an array's extent when nothing says.
const defaultExtent = 16

// learnExtents takes the open sizes and shape arguments that are not given from
// the shapes of files. A guess could fit the length and still cut rows wrongly.
func (in *Inputs) learnExtents() {
	learn := func(extents []spec.Expr, shape []int64) {
		for i, extent := range extents {
			name := extent.String()
			_, known := in.integers[name]
			if size := in.Kernel.Size(name); !known && slices.Contains(extent.Names(), name) && (size == nil || size.Open) {
				in.integers[name] = shape[i]
			}
		}
	}
	for _, arg := range in.Kernel.Args {
		shape, own := in.given[arg.Name.Text].Shape, in.Kernel.OwnDims(arg)
		leading := len(shape) - len(own)
		if leading < 0 || (leading > 0) != onGrid(arg) {
			continue
		}
		learn(own, shape[leading:])
		if leading == len(in.Kernel.Shape) {
			learn(in.Kernel.Shape, shape)
		}
	}
}

// checkShapes refuses a file whose extents are not the kernel's. One with another
// number of axes is taken as flat, and the launch checks its length.
func (in *Inputs) checkShapes() error {
	for _, arg := range in.Kernel.Args {
		have := in.given[arg.Name.Text].Shape
		if len(have) < 2 || arg.Slice && !onGrid(arg) {
			continue
		}
		want, err := in.shapeOf(arg)
		if err != nil {
			return err
		}
		if len(have) == len(want) && !slices.Equal(have, want) {
			return fmt.Errorf("input %s: the file has shape %v, want %v", arg.Name.Text, have, want)
		}
	}
	return nil
}

func onGrid(arg spec.Arg) bool { return arg.PerItem() || arg.Mode == spec.Window }

// product saturates rather than wrap, so that a huge shape never passes for a small one.
func product(extents []int64) int64 {
	n := int64(1)
	for _, extent := range extents {
		if extent > 0 && n > math.MaxInt64/extent {
			n = math.MaxInt64
		} else {
			n *= extent
		}
	}
	return n
}

func (in *Inputs) evaluate(f *formula.Formula) (int64, error) {
	folded := f.Fold(in.integers)
	if n, ok := folded.Constant(); ok && n >= 0 {
		return n, nil
	}
	return 0, fmt.Errorf("%s is %s, which is no length", f, folded)
}

// settleGrid takes the item count from a given buffer if there is one, and
// makes up the extents that are not given to suit it.
func (in *Inputs) settleGrid(wanted int64) error {
	longest, items := int64(1), int64(-1)
	var axes []int64
	for _, arg := range in.Kernel.Args {
		if !onGrid(arg) {
			continue
		}
		length, err := in.evaluate(plan.Product(in.Kernel.OwnDims(arg)))
		if err != nil {
			return err
		}
		longest = max(longest, length)
		if array, ok := in.given[arg.Name.Text]; ok && items < 0 {
			items = array.Len() / max(length, 1)
			axes = array.Shape[:max(0, len(array.Shape)-len(in.Kernel.OwnDims(arg)))]
		}
	}
	in.perItem = longest
	fromBuffer := items >= 0
	if !fromBuffer {
		if items = cmp.Or(wanted, max(1, in.scale.Elements/longest)); in.scale.awkward {
			items = min(in.scale.mostItems, max(items, 3)|1)
		}
		if selected := in.Variant.Selected(); selected != nil && wanted == 0 && !in.Variant.ByElement {
			least, _ := selected.Fold(in.integers).Constant()
			items = max(items, least)
		}
	}
	switch {
	case in.Kernel.Shape != nil:
		guessed, err := in.fillShape(items, wanted != 0 && !fromBuffer, in.scale.awkward && !fromBuffer && items > 1)
		switch {
		case err != nil:
			return err
		case len(guessed) > 0 && !fromBuffer:
			return nil // made-up extents need only come near the count
		case len(guessed) > 0 && product(in.grid) != items:
			return fmt.Errorf("cannot tell %s from %d items; give each as an input", strings.Join(guessed, " and "), items)
		}
	case len(axes) > 1 && product(axes) == items:
		in.grid = axes // so that outputs have the shape of the file that went in
	default:
		in.grid = []int64{items}
	}
	if items = product(in.grid); wanted != 0 && wanted != items {
		return CountError{wanted, items}
	}
	return nil
}

// fillShape evaluates the kernel's shape. It guesses the arguments that are not
// given, for a grid that has about so many items, and is about square unless it is skewed.
// A count that was asked for is met as nearly as can be.
func (in *Inputs) fillShape(items int64, asked, skewed bool) (guessed []string, err error) {
	free, least, all := 0, min(items, 1), items
	for _, extent := range in.Kernel.Shape {
		if n, known := extent.Fold(in.integers).Constant(); known {
			items = max(items/max(n, 1), least)
		} else {
			free++
		}
	}
	guessed = plan.Product(in.Kernel.Shape).Fold(in.integers).Names()
	for nth, name := range guessed {
		side := int64(math.Round(math.Pow(float64(items), 1/float64(max(free, 1)))))
		if skewed {
			side = side | 1 + 2*int64(nth)
		}
		in.guess(name, side)
	}
	if asked {
		in.approach(in.Kernel.Shape, guessed, all)
	}
	for _, extent := range in.Kernel.Shape {
		n, err := in.evaluate(extent.Formula)
		if err != nil {
			return nil, err
		}
		in.grid = append(in.grid, n)
	}
	return guessed, nil
}

// shapeOf is an argument's shape. A lookup that is not given gets an entry for each item.
func (in *Inputs) shapeOf(arg spec.Arg) ([]int64, error) {
	if arg.Ragged {
		return []int64{in.elements}, nil
	} else if arg.Offsets {
		return []int64{in.Items() + 1}, nil
	}
	var shape []int64
	if arg.Slice || arg.Mode == spec.Window {
		shape = slices.Clone(in.grid)
	}
	if n := len(shape); n > 1 && arg.Writes() && in.Kernel.Op.Transposes {
		shape[n-2], shape[n-1] = shape[n-1], shape[n-2]
	}
	for _, dim := range in.Kernel.OwnDims(arg) {
		n, err := in.evaluate(dim.Formula)
		if err != nil {
			return nil, err
		}
		shape = append(shape, n)
	}
	return shape, nil
}
