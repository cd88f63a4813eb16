package matmul

import (
	"math/bits"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Fuses reports whether the producers of a plan for wgmma work operands out.
func (t tensorProduct) Fuses() bool {
	return slices.ContainsFunc(t.Factors, func(f factor) bool { return f.Fusable })
}

// Boxes is the C for how many a block provides of a slice. A cluster shares a right operand's.
func (f factor) Boxes() string {
	if f.IsLeft {
		return "TALL / 64"
	}
	return "(WIDE / 64 + CLUSTER - 1) / CLUSTER"
}

func (f factor) isLight() *formula.Formula {
	return formula.Of(ir.Cost(f.Stage)).Le(fusedTuning.lightOperand)
}

// addTile adds the plans for one shape of tile. An operand that no tensor map can give is worked out by the
// consumers, else by the producers, or else packed into scratch memory by a pass of its own.
func (t tensorPlanner) addTile(tile groupTile, when ...*formula.Formula) {
	when = slices.Clip(when)
	if left := t.Factors[0]; t.suitsRegisters(left) {
		held := t
		held.Factors = slices.Clone(t.Factors)
		held.Factors[0].InRegisters = true
		_, fusesOthers := held.fusing()
		keepsUp := left.isLight().Or(t.N.Le(fusedTuning.slowPackAbove))
		held.addWarpGroups(tile, append(when, t.isAligned(left), keepsUp, fusesOthers.Not())...)
	}
	fused, fuses := t.fusing()
	if fused.Fuses() {
		fused.addWarpGroups(tile, append(when, fuses)...)
	}
	t.addWarpGroups(tile, when...)
}

// suitsRegisters reports whether the only left operand can be worked out in place, from fragments of its one matrix.
// It then sees zeros past the edges, so it must neither fault nor loop.
func (t tensorPlanner) suitsRegisters(f factor) bool {
	loops := func(fn *ir.Func) bool {
		return ir.Any(fn.Body, func(s ir.Stmt) bool { _, ok := s.(*ir.Loop); return ok })
	}
	x, all := f.Matrices[0], append((&ir.Program{Item: f.Stage}).Funcs(), f.Stage)
	return len(t.Lefts) == 1 && !f.Mapped && f.AlongInner && len(f.Matrices) == 1 && x.Plain() && t.elementBytes(x) == t.Left.Bytes &&
		!f.Stage.Faults && !t.Kernel.NoChecks && !slices.ContainsFunc(all, loops)
}

func (t tensorPlanner) elementBytes(x matrix) int64 { return t.Stored(t.Kernel.Args[x.Slot]).Bytes }

// fusing returns the planner whose producers can work operands out, and the condition under which they do.
func (t tensorPlanner) fusing() (_ tensorPlanner, fuses *formula.Formula) {
	t.findQuantized()
	inFlight := func(registers int64) int64 {
		return 1 << (bits.Len64(uint64(max(fusedTuning.loadRegisters/registers, 1))) - 1)
	}
	for i := range t.Factors {
		f := &t.Factors[i]
		f.Fusable = !f.Mapped && !f.InRegisters
		var whole, split int64
		for _, x := range f.Matrices {
			split += t.chunk() * max(t.elementBytes(x)/kit.RegisterBytes, 1)
			if x.Spreads() || x.Packed {
				whole++
			} else {
				whole += t.chunk() * t.elementBytes(x) / kit.RegisterBytes
			}
		}
		f.WholeChunks, f.SplitChunks = inFlight(whole), inFlight(2*split) // each element has an address too
	}
	packings, _ := t.packings()
	fuses = formula.Number(0)
	for i, f := range t.Factors {
		if f.Fusable {
			fuses = fuses.Or(packings[i].needed.Not())
		}
	}
	return t, fuses
}

// loadsWhole is the condition under which a producer loads a factor's matrices in whole chunks.
func (t tensorPlanner) loadsWhole(f factor) *formula.Formula {
	if f.Gathers() {
		return formula.Number(0)
	}
	return t.isAligned(f)
}

// packings has one for each factor. A Fusable one is packed only if it is used so often as to repay that, and there is room.
func (t tensorPlanner) packings() (all []packing, bytes *formula.Formula) {
	bytes = formula.Number(0)
	for _, f := range t.Factors {
		if all = append(all, t.packing(f)); !f.Fusable {
			bytes = bytes.Add(t.packing(f).bytes())
		}
	}
	for i, f := range t.Factors {
		if pk := &all[i]; f.Fusable {
			users := inOrder(f.IsLeft, t.N, t.tall())[0]
			repays := users.Gt(formula.Where(formula.All(f.isLight(), t.loadsWhole(f)), fusedTuning.packAbove, fusedTuning.slowPackAbove))
			pk.needed = formula.All(repays, bytes.Add(pk.bytes()).Le(device.ScratchLimit))
			bytes = bytes.Add(pk.bytes())
		}
	}
	return all, bytes
}
