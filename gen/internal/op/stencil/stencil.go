// Package stencil shows each point of a grid its neighbours.
package stencil

import (
	"cmp"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: stencil.
var Op = plan.Op{
	Name:      "stencil",
	Flow:      flow.Flow{Calls: flow.Reductions, Optional: true},
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	TwinData:  func(v *plan.Variant) any { return gridOf(v) },
	Check:     checkStencil,
	Scattered: func(v *plan.Variant, slot int) bool { return isWindow(v.Kernel.Args[slot]) },
	Plan:      planStencil,
}

func isWindow(arg spec.Arg) bool { return arg.Mode == spec.Window }

func checkStencil(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Window: true, Result: true}.Check(k, errs)
	if len(*errs) == 0 && !slices.ContainsFunc(k.Args, isWindow) {
		errs.Addf(k.Op.Pos, "a stencil needs an argument such as window [3][3]T; without one, use op: map")
	}
	for _, slot := range kit.SlotsOf(k, isWindow) {
		if arg := k.Args[slot]; k.Shape == nil && len(arg.Dims) > 1 {
			errs.Addf(arg.Pos, "a window of %d extents needs a shape of as many", len(arg.Dims))
		} else if len(arg.Dims) < len(k.Shape) {
			errs.Addf(arg.Pos, "the shape is %d-D and the window %d-D; they must agree, and an extent may be 1", len(k.Shape), len(arg.Dims))
		}
	}
}

// A grid describes a stencil to its templates, which always see planes, rows and columns.
type grid struct {
	Rank     int
	Boundary string
	Windows  []plan.Window
	Patched  bool // whether a thread copies its part of the tile to registers
}

func gridOf(v *plan.Variant) grid {
	return grid{Rank: max(1, len(v.Kernel.Shape)), Boundary: cmp.Or(v.Kernel.Boundary.Text, "clamp"), Windows: v.Windows(v.Sizes)}
}

// refuseEven tries the open sizes together, each at its first few values and its last.
func refuseEven(v *plan.Variant, arg spec.Arg, extent *formula.Formula) {
	names := extent.Names()
	var findEven func(f *formula.Formula, rest []string) (int64, bool)
	findEven = func(f *formula.Formula, rest []string) (int64, bool) {
		if len(rest) == 0 {
			n, _ := f.Constant()
			return n, n%2 == 0
		}
		size, tries := v.Kernel.Size(rest[0]), max(2, int64(64>>len(names)))
		for i := range tries + 1 {
			value := min(size.Min+i, size.Max)
			if i == tries {
				value = size.Max
			}
			if n, found := findEven(f.Fold(map[string]int64{rest[0]: value}), rest[1:]); found {
				return n, true
			}
		}
		return 0, false
	}
	if n, found := findEven(extent, names); found && len(names) == 0 {
		v.Errorf(arg.Pos, "a window is centred on its item, so its extents are odd, not %d", n)
	} else if found {
		v.Errorf(arg.Pos, "a window's extents are odd, and %s can be %d; make the size a radius, as in [2*R+1]", extent, n)
	}
}

func planStencil(v *plan.Variant) {
	fits, g := kit.FrameFits(v), gridOf(v)
	for _, slot := range kit.SlotsOf(v.Kernel, isWindow) {
		for _, dim := range v.Kernel.Args[slot].Dims[:g.Rank] {
			refuseEven(v, v.Kernel.Args[slot], dim.Fold(v.Sizes))
		}
	}
	add := func(template string, when ...*formula.Formula) *plan.Plan {
		p := v.AddPlan(template, v.Program, append(when, fits)...)
		if p != nil {
			for _, slot := range kit.SlotsOf(v.Kernel, kit.Bulky(v)) {
				p.Elements[slot] = "@_buf[item%]"
			}
		}
		return p
	}
	// Tiles do not follow the order of the items, and their rows are whole vectors.
	if !kit.InOrder(v.Program) && !slices.ContainsFunc(v.Kernel.Args, func(arg spec.Arg) bool { return isWindow(arg) && v.HasWideRecords(arg) }) {
		if p := add("stencil points", device.GPU, v.Extent(0).Le(1), suitsPoints(v, g)); p != nil {
			planPoints(v, p, g, true)
		}
		patched := g
		patched.Patched = true
		if g.Rank == 2 {
			planVectors(v, patched, vectorTuning.flattest, fits, v.Extent(0).Le(vectorTuning.flattest.run[1]))
			planVectors(v, patched, vectorTuning.flat, fits, v.Extent(0).Lt(tuning.flatRows))
		}
		if p := add("stencil points", device.GPU, suitsPoints(v, g)); p != nil {
			planPoints(v, p, g, false)
		}
		addPatched := func(shape tileShape, when ...*formula.Formula) {
			if p := add("stencil tiles", append(when, device.ManyRegisters, patchesFit(v, g))...); p != nil {
				planHalos(v, p, patched, shape)
			}
		}
		if g.Rank == 2 {
			addPatched(tuning.narrow, v.Extent(1).Lt(tuning.narrowCols))
			addPatched(tuning.flat, v.Extent(0).Lt(tuning.flatRows))
			planPairs(v, patched, formula.All(fits, patchesFit(v, g), v.Extent(1).Ge(tuning.narrowCols)))
		}
		if g.Rank > 1 {
			planVectors(v, patched, vectorTuning.usual, fits)
		}
		addPatched(tuning.tiles[0])
		for _, shape := range tuning.tiles {
			if p := add("stencil tiles", device.GPU); p != nil {
				planHalos(v, p, g, shape)
			}
		}
	}
	if p := add("stencil lines"); p != nil {
		planLines(v, p, g)
	}
}
