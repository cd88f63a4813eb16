package attention

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A line in shared memory holds so many 16-bit elements, and a copy moves a chunk of them.
const lineElements, chunk = kit.LineBytes / 2, kit.VectorBytes / 2

// A warp has stripRows. Their results pass through a slab 32 columns at a time, whose pitch keeps them in different banks.
const stripRows, slabPitch = 16, 40

// A warpShape has a block's warps, and the most bytes in a stage of a long tile.
type warpShape struct{ warps, stageBytes int64 }

var warpTuning = struct {
	lone, usual            warpShape
	keys, stages, resident int64
}{lone: warpShape{1, 16 << 10}, usual: warpShape{4, 32 << 10}, keys: 64, stages: 2, resident: 4}

var groupTuning = struct {
	ringBytes                            int64 // with the queries and the slabs
	longTile, wideWithLong               int64 // the scores of so many keys fit in registers beside so many sums
	producerRegisters, consumerRegisters int64
}{ringBytes: 224 << 10, longTile: 128, wideWithLong: 128, producerRegisters: 56, consumerRegisters: 224}

// tensors describes a plan to the templates for tensor cores.
type tensors struct {
	Left, Right format
	SumName     string
	Operands    []int
	ByHead      bool // whether the visibility can differ between the heads of a group
}

// IsNarrow reports whether weights have the few exponents of a float16.
func (t tensors) IsNarrow() bool { return t.Left.Name == "f16" }

type format struct {
	Name  string
	Bytes int64
}

type tensorData struct {
	Tensor tensors
	Own    []int // the arrays with an element for each of the output's
}

// onTensorCores needs each operand to be just the elements of an array, all of one 16-bit type.
func (a planner) onTensorCores() (t tensors, ok bool) {
	var stored []*ir.Type
	for _, stage := range operandsOf(a.Program) {
		element, isVar := ir.Operand{Stage: stage}.Value().(*ir.Var)
		if !isVar || element.Role != ir.Argument {
			return t, false
		}
		t.Operands, stored = append(t.Operands, element.Slot), append(stored, a.Stored(a.Kernel.Args[element.Slot]))
	}
	t.Left = format{map[string]string{"float16": "f16", "bfloat16": "bf16"}[stored[0].Name], 2}
	t.Right, t.SumName = t.Left, "f32"
	t.ByHead = plan.Param(a.Program.Attention.Visible, ir.Coord, headAxis) != nil
	return t, t.Left.Name != "" && len(slices.Compact(stored)) == 1 && a.Kernel.Math != "exact" &&
		!a.Kernel.Varies(a.Inner) && !a.Kernel.Varies(a.Wide)
}

// A tensorPlanner adds the plans on tensor cores.
type tensorPlanner struct {
	planner
	tensorData
	program *ir.Program
	suits   *formula.Formula
}

func (a planner) planTensors() {
	operands, ok := a.onTensorCores()
	if !ok {
		return
	}
	program := a.bounded()
	own := slices.Compact(slices.Sorted(slices.Values(append(kit.SlotsOf(a.Kernel, isOutput), arraysOf(a.Kernel, program.Item)...))))
	t := tensorPlanner{a, tensorData{operands, own}, program, formula.All(a.Inner.IsMultipleOf(chunk), a.Wide.IsMultipleOf(chunk),
		a.Inner.AtMost(a.Wide).Gt(0), a.Inner.AtLeast(a.Wide).Le(tuning.mostWide), a.share().Le(mostShare))}
	for _, slot := range slices.Compact(slices.Sorted(slices.Values(operands.Operands))) {
		t.suits = formula.All(t.suits, device.Aligned(slot))
	}
	t.addWarpGroups()
	t.addWarps(warpTuning.lone, "One warp has all rows of a group, and streams its part of the keys through shared memory.", a.rows().Le(stripRows))
	t.addWarps(warpTuning.usual, "Each warp has 16 rows, and all share the tiles of keys that stream through shared memory.")
}

func (t tensorPlanner) add(template, summary string, team int64, when ...*formula.Formula) *plan.Plan {
	p := t.start(template, t.program, append(when, t.suits)...)
	if p == nil {
		return nil
	}
	p.Summary, p.Data = summary, t.tensorData
	p.Const("CHUNK", chunk)
	p.Const("STEP", lineElements)
	p.Const("RESIDENT", 1)
	p.Const("SLAB", slabPitch)
	p.Const("VECTOR", min(chunk, kit.VectorOf(t.Variant, kit.HasOwnArray)))
	t.definePlain(p, formula.Of(team), kit.LineBytes)
	return p
}

func (t tensorPlanner) addWarps(shape warpShape, summary string, when ...*formula.Formula) {
	warps := shape.warps
	p := t.add("attention warps", summary, warps*device.Warp, append([]*formula.Formula{device.MMA}, when...)...)
	if p == nil {
		return
	}
	p.SetBlock(warps * device.Warp)
	padded := func(name string, n *formula.Formula) *formula.Formula {
		return p.Const(name, n.CeilPow2().AtLeast(lineElements))
	}
	keyBytes := padded("KEY_PITCH", t.Inner).Add(padded("VALUE_PITCH", t.Wide)).Mul(2)
	stageBytes := keyBytes.Mul(p.Const("TILE", formula.Where(keyBytes.Mul(warpTuning.keys).Le(shape.stageBytes), warpTuning.keys, warpTuning.keys/2)))
	bytes := p.Const("RING_BYTES", stageBytes.Mul(p.Const("STAGES", warpTuning.stages))).Add(kit.SwizzleBytes)
	resident := device.MaxDynamic.Div(bytes.Add(kit.SwizzleBytes)).AtMost(warpTuning.resident).AtLeast(1)
	t.addPasses(p, formula.Of(warps*stripRows), formula.Of(1), device.Units.Mul(resident))
	p.Passes[0].Shared = bytes
	p.Require(bytes.Le(device.MaxDynamic))
}

func (t tensorPlanner) addWarpGroups() {
	const team, tall, mostCoordinate = 2 * kit.WarpGroup, 8 * stripRows, 1 << 30
	p := t.add("attention warp groups", "One warp has tensor maps copy the tiles. Two warp groups take turns to multiply them and to take their softmax.",
		team, device.WGMMA, t.rows().Gt(warpTuning.usual.warps*stripRows), t.Keys.Gt(0), t.Keys.AtLeast(t.Groups.Mul(tuning.mostWide)).Lt(mostCoordinate),
		t.Items().Mul(t.Groups, t.rows().CeilDiv(tall)).AtLeast(device.Units).Mul(4*team/device.Warp*kit.RegisterBytes).Le(device.ScratchLimit))
	if p == nil {
		return
	}
	kit.SplitRoles(p, 1, groupTuning.producerRegisters, groupTuning.consumerRegisters, 1)
	keyPitch, valuePitch := p.Const("KEY_PITCH", t.Inner.RoundUp(lineElements)), p.Const("VALUE_PITCH", t.Wide.CeilPow2().AtLeast(lineElements))
	bytes := p.Const("RING_BYTES", groupTuning.ringBytes)
	const slabBytes = tall * slabPitch * kit.RegisterBytes
	keysHeld := bytes.Sub(keyPitch.Mul(2 * tall)).Sub(slabBytes).Div(keyPitch.Add(valuePitch).Mul(2))
	long := formula.All(valuePitch.Le(groupTuning.wideWithLong), keysHeld.Ge(2*groupTuning.longTile))
	tile := p.Const("TILE", formula.Where(long, groupTuning.longTile, groupTuning.longTile/2))
	p.Const("STAGES", keysHeld.Div(tile).FloorPow2())
	s := t.shareOut(p, formula.Of(tall), formula.Of(1), device.Units, device.ScratchLimit.Div(2))
	works, counterStart := p.Let("works", s.works), p.Let("counterStart", s.scratch)
	tiles, waves := t.Items().Mul(t.Groups, t.Keys.CeilDiv(tile)), works.Gt(device.Units) // only a later work gains from a mark
	marked := p.Let("marked", formula.Where(formula.All(waves, tiles.Le(device.ScratchLimit.Div(8*kit.RegisterBytes).AtMost(mostCoordinate))), tiles, 0))
	p.NeedScratch(counterStart.Add(works.Mul(team/device.Warp).Add(marked, 1).Mul(kit.RegisterBytes)))
	p.AddPass("clear", formula.Where(waves, marked.Add(1).CeilDiv(formula.Name("$BLOCK")), 0), counterStart, marked)
	pass := p.AddPass("attend", works.AtMost(device.Units), append(s.args, works, counterStart, marked)...)
	mapOf := func(name string, slot int, length *formula.Formula) plan.TensorMap {
		rowBytes := t.Groups.Mul(length, 2)
		return plan.TensorMap{Name: name, Source: formula.Of(slot), RowBytes: rowBytes, Rows: t.Keys, Planes: t.Items().Formula, Pitch: rowBytes}
	}
	pass.Shared = bytes.Add(kit.SwizzleBytes)
	pass.Maps = []plan.TensorMap{mapOf("keyMap", t.Tensor.Operands[1], t.Inner), mapOf("valueMap", t.Tensor.Operands[2], t.Wide)}
	t.addJoin(p, s)
}
