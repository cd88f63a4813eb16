// Package kit holds what several operations share: forms of argument, vectors, shared memory and levels.
package kit

import (
	"math/bits"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// HeavyBody is the cost above which a body hides memory latency itself, and copies of it only add code.
const HeavyBody = 256

// The knobs that most operations have.
var (
	BlockKnob  = plan.Knob{Name: "block", Min: 32, Max: 1024}
	UnrollKnob = plan.Knob{Name: "unroll", Min: 1, Max: 16}
)

// Block is the block knob, within the device's limit.
func Block(v *plan.Variant, usual formula.Operand) *formula.Formula {
	return v.Knob(BlockKnob, usual).AtMost(device.MaxBlock)
}

// Resident is the most blocks of a size that a device holds at once.
func Resident(block *formula.Formula) *formula.Formula {
	return device.Units.Mul(device.ThreadsPerUnit).Div(block)
}

// FloorPow2 rounds down to a power of two that is at least 1.
func FloorPow2(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

// A Grid is a shape of any rank, seen as one of three.
type Grid struct{ Planes, Rows, Cols plan.Value }

// LetGrid names the extents of a variant's shape.
func LetGrid(v *plan.Variant, p *plan.Plan) Grid {
	let := func(name string, fromEnd int) plan.Value {
		if axis := max(1, len(v.Kernel.Shape)) - fromEnd; axis >= 0 {
			return p.Let(name, v.Extent(axis))
		}
		return p.Let(name, 1)
	}
	return Grid{let("planes", 3), let("rows", 2), let("cols", 1)}
}

// Tiles counts the tiles of a size that cover the grid.
func (g Grid) Tiles(depth, height, width formula.Operand) *formula.Formula {
	return g.Planes.CeilDiv(depth).Mul(g.Rows.CeilDiv(height), g.Cols.CeilDiv(width))
}
