package kit

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// LeastShared is the shared memory that OpenCL promises a group.
const LeastShared = 32 << 10

// Where pack u of a thread starts in a tile. Striped packs coalesce best, and
// Blocked ones keep a thread's items in order.
const (
	Striped = "(u * BLOCK + thread) * PACK"
	Blocked = "(thread * UNROLL + u) * PACK"
)

// PackOf is how many elements fill 16 bytes of the widest argument of some kind.
func PackOf(v *plan.Variant, kind func(spec.Arg) bool) int64 {
	widest := int64(1)
	for _, slot := range SlotsOf(v.Kernel, kind) {
		widest = max(widest, v.Stored(v.Kernel.Args[slot]).Bytes)
	}
	return 16 / widest
}

// PackDividing is the largest pack, up to most, into which rows of each length divide.
func PackDividing(v *plan.Variant, most int64, lengths ...*formula.Formula) *formula.Formula {
	pack := ir.Formula("%d", most)
	for _, length := range lengths {
		if v.Kernel.Varies(length) {
			return ir.Formula("1")
		}
		pack = ir.Formula("min(%s, (%s) & -(%[2]s))", pack, length)
	}
	return pack
}

// DefinePacks gives each thread UNROLL packs of PACK items, with at most the
// given number of packs in flight; not even tune can exceed the limit.
// An item's own arrays stay in their buffers.
func DefinePacks(v *plan.Variant, p *plan.Plan, loads, limit int64) {
	// More copies of the body than this would only fill the instruction cache.
	copies := FloorPow2(min(128, 4*HeavyBody/v.Program.Cost()))
	pack := min(PackOf(v, spec.Arg.PerItem), copies)
	for _, slot := range SlotsOf(v.Kernel, HasOwnArray) {
		p.Elements[slot], pack, copies = "@_buf[(first + at)%]", 1, min(copies, 4)
	}
	inputs := SlotsOf(v.Kernel, IsItemInput)
	p.Define("PACK", "%d", pack)
	p.Define("UNROLL", "min(%s, %d)", v.Knob("unroll", "%d", min(copies/pack, FloorPow2(loads/int64(max(len(inputs), 1))))), limit)
	p.Place = Striped
}

// StagedRows lays the arguments of some kind out in shared memory, and returns
// the bytes for one item. An output takes the place of an input as long as itself.
func StagedRows(v *plan.Variant, kind func(spec.Arg) bool) ([]plan.Staged, *formula.Formula) {
	return StagedOver(v, kind, func(output, input int) bool {
		return v.Length(v.Kernel.Args[input]).String() == v.Length(v.Kernel.Args[output]).String()
	})
}

// StagedOver is StagedRows, given the slots at which an output may take an input's place.
func StagedOver(v *plan.Variant, kind func(spec.Arg) bool, mayTake func(output, input int) bool) ([]plan.Staged, *formula.Formula) {
	args := v.Kernel.Args
	var rows []plan.Staged
	var sizes []*formula.Formula
	for _, slot := range SlotsOf(v.Kernel, kind) {
		if args[slot].Writes() || plan.Uses(v.Program, ir.Argument, slot) {
			// Rows an odd number of accesses apart fall in different banks.
			pitch := ir.Formula("%s + where((%[1]s) %% 32 == 0, 16, 0)", v.Bytes(args[slot]))
			rows, sizes = append(rows, plan.Staged{Slot: slot, Region: slot, Pitch: pitch, Room: fmt.Sprint("PITCH_", slot)}), append(sizes, pitch)
		}
	}
	taken := map[int]bool{}
	for i, row := range rows {
		j := slices.IndexFunc(rows, func(input plan.Staged) bool {
			return args[row.Slot].Mode == spec.Out && args[input.Slot].Mode == spec.In && !taken[input.Slot] &&
				v.Stored(args[input.Slot]) == v.Stored(args[row.Slot]) && mayTake(row.Slot, input.Slot)
		})
		if j < 0 {
			continue
		}
		rows[i].Region, taken[rows[j].Slot], sizes[i] = rows[j].Slot, true, nil
		if row.Pitch.String() != rows[j].Pitch.String() {
			rows[j].Room, sizes[j] = fmt.Sprintf("KG_MAX(%s, %s)", rows[j].Room, row.Room), ir.Formula("max(%s, %s)", rows[j].Pitch, row.Pitch)
		}
	}
	return rows, plan.Sum(slices.DeleteFunc(sizes, func(size *formula.Formula) bool { return size == nil }))
}

func DefinePitches(v *plan.Variant, p *plan.Plan, rows []plan.Staged) {
	for _, row := range rows {
		p.Define(fmt.Sprint("PITCH_", row.Slot), "(%s) / %d", row.Pitch, v.Stored(v.Kernel.Args[row.Slot]).Bytes)
	}
}

// WithinShared is the condition under which a group has so many bytes of shared memory.
func WithinShared(p *plan.Plan, bytes *formula.Formula) *formula.Formula {
	if n, known := p.Formula("%s", bytes).Constant(); known && n <= LeastShared {
		return ir.Formula("1")
	}
	return ir.Formula("%s <= $maxShared", bytes)
}

// A GPU sets local memory aside for every thread that it can hold, some 270,000
// on an H100, so a thread's own arrays must stay small.
const MaxFrameBytes = 2048

// FrameFits is the condition under which a thread has room for the body's
// arrays, in an operation that cannot move them to scratch memory.
func FrameFits(v *plan.Variant) *formula.Formula {
	const limit = 2 * MaxFrameBytes
	frame := plan.FrameBytes(v.Program)
	if bytes, _ := frame.Constant(); bytes > limit {
		v.Errorf(v.Kernel.Body.PosAt(0), "a thread's arrays and structs, arguments and copies included, take %d bytes, and the limit for op: %s is %d; op: map takes any size",
			bytes, v.Kernel.Op.Text, limit)
	}
	return ir.Formula("%s <= %d", frame, limit)
}
