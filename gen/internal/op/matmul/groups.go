package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// planWarpGroups adds the plans for wgmma. A large product gains more from packing a computed or unaligned
// operand into scratch memory, once, than it loses by that pass.
func (t tensorPlanner) planWarpGroups() {
	tuning := groupTuning
	wide := tuning.wide / int64(len(t.Dots))
	if t.Left.sum == ir.Float64 || wide < tuning.narrow {
		return
	}
	waves := func(cols, cluster int64) *formula.Formula {
		return t.tiles(tuning.rows*cluster, cols).CeilDiv(device.Units.Div(cluster))
	}
	cost := formula.Of(tuning.narrowCost * tuning.wide / wide)
	for _, f := range []factor{t.Of(t.Lefts[0]), t.Of(t.Rights[0])} {
		if f.Mapped {
			straddles := formula.All(t.hasWholeChunks(f), t.packing(f).rowBytes.IsMultipleOf(lineBytes).Not())
			cost = cost.Add(straddles.Mul(tuning.straddleCost))
		}
	}
	cost = cost.AtMost(tuning.maxCost)
	t.addWarpGroups(wide, tuning.cluster, t.tall().Gt(tuning.rows), t.N.Gt(tuning.minCols), waves(wide, tuning.cluster).Mul(100).Le(waves(tuning.narrow, 1).Mul(cost)))
	streamed := formula.All(t.tall().Gt(warpTuning.short.rows()), t.K.Mul(t.N).Gt(tuning.streamedAbove))
	// Few columns are mostly padding, but that costs less than to read a long left operand an element at a time.
	lefts := t.Factors[:len(t.Lefts)]
	thin := formula.All(t.tall().Mul(t.K).Gt(tuning.streamedAbove), t.hasWholeChunks(lefts...), t.hasWholeChunks(t.Factors[len(lefts):]...).Not())
	t.addWarpGroups(tuning.narrow, 1, t.tall().Gt(tuning.rows/2).Or(streamed), t.N.Gt(tuning.minCols).Or(thin))
}

// A packing is the matrices that a factor's tensor map sees, and their pitch where they have to be packed.
type packing struct{ needed, planes, lines, rowBytes, pitch *formula.Formula }

func (t tensorPlanner) packing(f factor) packing {
	pk, length := packing{needed: formula.Number(1), planes: formula.Number(1), lines: t.outer(f)}, t.K
	if f.Mapped {
		pk.needed = t.isAligned(f).Not()
	}
	if f.IsLeft && t.Stacked {
		pk.lines = t.tall()
	} else if f.PerItem {
		pk.planes = t.Items().Formula
	}
	if f.Panels {
		pk.lines, length = length, pk.lines
	}
	pk.rowBytes, pk.pitch = length.Mul(t.Left.Bytes), length.CeilDiv(lineBytes/t.Left.Bytes).Mul(lineBytes)
	return pk
}

func (pk packing) bytes() *formula.Formula {
	return formula.Where(pk.needed, pk.planes.Mul(pk.lines, pk.pitch), 0)
}

func (t tensorPlanner) addWarpGroups(wide, cluster int64, when ...*formula.Formula) {
	tuning := groupTuning
	packed := formula.Number(0)
	for _, f := range t.Factors {
		if users := inOrder(f.IsLeft, t.N, t.tall())[0]; !f.Mapped {
			when = append(when, users.Gt(tuning.packAbove))
		}
		packed = packed.Add(t.packing(f).bytes())
	}
	when = append([]*formula.Formula{device.WGMMA, t.volume().Gt(tuning.minVolume)}, append(distinct(when), packed.Le(device.ScratchLimit))...)
	p := t.add("matmul warp groups", tuning.rows, wide, 1, wide, when...)
	if p == nil {
		return
	}
	p.Summary = "A block stays for many tiles. One thread has tensor maps fill a ring of stages, and two warp groups multiply them."
	p.SetBlock(tuning.block)
	p.Const("RESIDENT", 1)
	p.Const("CLUSTER", cluster)
	p.Const("LINES", tuning.packLines)
	p.Const("STAGES", tuning.ringBytes/t.stageBytes(tuning.rows, wide))
	clusters := device.Units.Div(cluster)
	s := t.schedule(p, t.tiling(tuning.rows*cluster, wide, clusters, tuning.tollSlices, device.ScratchLimit.Sub(packed)))
	used := s.pending.Mul(t.partialBytes())
	var maps []plan.TensorMap
	for _, f := range t.Factors {
		pk, start := t.packing(f), p.Let(f.Name()+"Start", used)
		pk.needed = p.Let(f.Name()+"Packed", pk.needed).Formula
		used = start.Add(pk.bytes())
		blocks := pk.planes.Mul(pk.lines.CeilDiv(tuning.packLines), pk.rowBytes.CeilDiv(lineBytes))
		p.AddPass("pack_"+f.Name(), formula.Where(pk.needed, blocks, 0), s.rows, start)
		maps = append(maps, plan.TensorMap{
			Name: f.Name() + "Map", Source: formula.Where(pk.needed, formula.Of(-1).Sub(start), f.Matrices[0].Slot),
			RowBytes: pk.rowBytes, Rows: pk.lines, Planes: pk.planes, Pitch: formula.Where(pk.needed, pk.pitch, pk.rowBytes),
			TF32: t.Left.Bytes == 4,
		})
	}
	p.NeedScratch(used)
	pass := p.AddPass("groups", s.works.AtMost(clusters).Mul(cluster), append(s.args(), s.works)...)
	pass.Clustered, pass.Maps = true, maps
	pass.Shared = formula.Of(tuning.ringBytes + 8*lineBytes) // the ring starts where the swizzle does
	t.addFinish(p, s, tuning.block)
}
