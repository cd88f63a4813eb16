package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Window is the neighbourhood that a stencil reads of an argument.
type Window struct {
	Slot    int
	Extents []*formula.Formula // planes, rows and columns
	Pixel   *formula.Formula   // the elements of one item
}

// Windows lists those that the body uses, with some sizes put in.
func (v *Variant) Windows(sizes map[string]int64) (windows []Window) {
	rank := max(1, len(v.Kernel.Shape))
	for slot, arg := range v.Kernel.Args {
		if arg.Mode != spec.Window || !Uses(v.Program, ir.Argument, slot) {
			continue
		}
		w := Window{slot, slices.Repeat([]*formula.Formula{formula.Number(1)}, 3), Product(v.Kernel.OwnDims(arg)).Fold(sizes)}
		for axis, dim := range arg.Dims[:rank] {
			w.Extents[3-rank+axis] = dim.Fold(sizes)
		}
		windows = append(windows, w)
	}
	return windows
}
