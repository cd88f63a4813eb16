package kit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// The sizes of accesses.
const (
	VectorBytes   = 16 // the most that one load or store moves
	RegisterBytes = 4  // what a register or a bank of shared memory holds
)

// Where vector u of a thread starts in a tile. Striped vectors coalesce best, and
// blocked ones keep a thread's items in order.
const (
	Striped = "(u * BLOCK + thread) * VECTOR"
	Blocked = "(thread * UNROLL + u) * VECTOR"
)

// VectorOf is how many elements fill a vector of the widest argument of some kind.
func VectorOf(v *plan.Variant, kind func(spec.Arg) bool) int64 {
	if slices.ContainsFunc(v.Kernel.Args, func(arg spec.Arg) bool { return kind(arg) && v.HasWideRecords(arg) }) {
		return 1
	}
	return VectorBytes / widest(v, kind)
}

func widest(v *plan.Variant, kind func(spec.Arg) bool) int64 {
	bytes := int64(1)
	for _, slot := range SlotsOf(v.Kernel, kind) {
		bytes = max(bytes, v.Stored(v.Kernel.Args[slot]).Bytes)
	}
	return bytes
}

// HeldIn is how many elements of some kind fit in so many registers, of which even the shortest takes a whole one.
func HeldIn(v *plan.Variant, registers int64, kind func(spec.Arg) bool) int64 {
	return registers * RegisterBytes / max(widest(v, kind), RegisterBytes)
}

// Bulky is true of the per-item arguments that no vector can hold: arrays, and wide records.
func Bulky(v *plan.Variant) func(spec.Arg) bool {
	return func(arg spec.Arg) bool { return HasOwnArray(arg) || arg.PerItem() && v.HasWideRecords(arg) }
}

// HasRecords reports whether an argument of some kind holds any.
func HasRecords(v *plan.Variant, kind func(spec.Arg) bool) bool {
	return slices.ContainsFunc(v.Kernel.Args, func(arg spec.Arg) bool { return kind(arg) && v.Stored(arg).IsRecord() })
}

// Sparse is true of the per-item arguments whose records have sectors that the body does not read, or does not write.
// Records of up to two sectors that it reads all over gain more from coalescing than from writing less.
func Sparse(v *plan.Variant) func(spec.Arg) bool {
	footprints := sync.OnceValue(v.Program.Footprints)
	return func(arg spec.Arg) bool {
		if !arg.PerItem() || !arg.Reads() || !v.HasWideRecords(arg) {
			return false
		}
		touched := footprints()[slices.IndexFunc(v.Kernel.Args, func(other spec.Arg) bool { return other.Name == arg.Name })]
		return touched.Used.SkipSectors(v.Stored(arg)) || arg.Writes() && v.Stored(arg).Bytes > 64 && touched.Written.SkipSectors(v.Stored(arg))
	}
}

// VectorDividing is the longest vector, up to most, into which rows of each length divide.
func VectorDividing(v *plan.Variant, most int64, lengths ...*formula.Formula) *formula.Formula {
	vector := formula.Number(most)
	for _, length := range lengths {
		if v.Kernel.Varies(length) {
			return formula.Number(1)
		}
		vector = vector.AtMost(length.LowestBit())
	}
	return vector
}

var vectorTuning = struct {
	code        int64 // the cost of all copies of the body; more would only fill the instruction cache
	copies      int64 // the most copies, however cheap
	arrayCopies int64 // the same, of a body that has arrays
}{code: 4 * HeavyBody, copies: 128, arrayCopies: 4}

// DefineVectors gives each thread UNROLL vectors of VECTOR items, with at most the
// given number of vectors in flight; not even tune can exceed the limit.
// An item's own arrays and wide records stay in their buffers.
func DefineVectors(v *plan.Variant, p *plan.Plan, loads, limit int64) (vector, unroll *formula.Formula) {
	copies := FloorPow2(min(vectorTuning.copies, vectorTuning.code/v.Program.Cost()))
	items := min(VectorOf(v, spec.Arg.PerItem), copies)
	for _, slot := range SlotsOf(v.Kernel, Bulky(v)) {
		p.Elements[slot], items, copies = "@_buf[(first + at)%]", 1, min(copies, vectorTuning.arrayCopies)
	}
	p.Place = Striped
	usual := min(copies/items, FloorPow2(loads/CountOf(v.Kernel, IsItemInput)))
	return p.Const("VECTOR", items), p.Const("UNROLL", v.Knob(UnrollKnob, usual).AtMost(limit))
}

// StagedRows lays the arguments of some kind out in shared memory, and returns
// the bytes for one item. An output takes the place of an input as long as itself.
func StagedRows(v *plan.Variant, kind func(spec.Arg) bool) ([]plan.Staged, *formula.Formula) {
	return StagedOver(v, kind, func(output, input int) bool {
		return v.Length(v.Kernel.Args[input]).String() == v.Length(v.Kernel.Args[output]).String()
	}, true)
}

// StagedOver is StagedRows, given the slots at which an output may take an input's place, and whether rows are padded.
func StagedOver(v *plan.Variant, kind func(spec.Arg) bool, mayTake func(output, input int) bool, padded bool) ([]plan.Staged, *formula.Formula) {
	args := v.Kernel.Args
	var rows []plan.Staged
	var sizes []*formula.Formula
	for _, slot := range SlotsOf(v.Kernel, kind) {
		if args[slot].Writes() || plan.Uses(v.Program, ir.Argument, slot) {
			pitch := v.Bytes(args[slot])
			if padded { // rows an odd number of accesses apart fall in different banks
				pitch = pitch.Add(formula.Where(pitch.IsMultipleOf(2*VectorBytes), VectorBytes, 0))
			}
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
			rows[j].Room, sizes[j] = fmt.Sprintf("KG_MAX(%s, %s)", rows[j].Room, row.Room), rows[j].Pitch.AtLeast(row.Pitch)
		}
	}
	return rows, plan.Sum(slices.DeleteFunc(sizes, func(size *formula.Formula) bool { return size == nil }))
}

// Stage makes some rows pass through shared memory.
func Stage(v *plan.Variant, p *plan.Plan, rows []plan.Staged) {
	p.Staged = rows
	for _, row := range rows {
		p.ConstOrArg(fmt.Sprint("PITCH_", row.Slot), row.Pitch.Div(v.Stored(v.Kernel.Args[row.Slot]).Word().Bytes))
	}
}

// WithinShared is the condition under which a block has so many bytes of shared memory.
func WithinShared(bytes *formula.Formula) *formula.Formula {
	if n, known := bytes.Constant(); known && n <= device.LeastShared {
		return formula.Number(1)
	}
	return bytes.Le(device.MaxShared)
}

// MaxFrameBytes keeps a thread's own arrays small, as a GPU sets local memory aside
// for every thread that it can hold, some 270,000 on an H100.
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
	return frame.Le(limit)
}

// TilesWithin counts the tiles of items whose inputs take so many bytes.
func TilesWithin(v *plan.Variant, bytes int64, tile *formula.Formula) *formula.Formula {
	var read []*formula.Formula
	for _, slot := range SlotsOf(v.Kernel, IsItemInput) {
		read = append(read, v.Bytes(v.Kernel.Args[slot]))
	}
	return formula.Of(bytes).Div(tile.Mul(plan.Sum(read).AtLeast(1)))
}
