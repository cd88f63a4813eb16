package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// planWarpGroups adds the plans for wgmma.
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
	wideTime, narrowTime := waves(wide, tuning.cluster).Mul(100), waves(tuning.narrow, 1).Mul(cost)
	paired := formula.All(t.tall().Gt(tuning.rows), t.N.Gt(tuning.minCols))
	if t.Tensor = t.tensorProduct; t.HasMiddleTile() {
		soonest := waves(tuning.middle, tuning.cluster).Mul(tuning.middleCost).Lt(wideTime.AtMost(narrowTime))
		t.addWarpGroups(groupTile{wide: tuning.middle, cluster: tuning.cluster}, paired, waves(tuning.narrow, 1).Gt(1), soonest)
	}
	t.addTile(groupTile{wide, tuning.cluster, fusedTuning.crews[tuning.wide]}, paired, wideTime.Le(narrowTime))
	streamed := formula.All(t.tall().Gt(warpTuning.short.rows()), t.K.Mul(t.N).Gt(tuning.streamedAbove))
	// Few columns are mostly padding, but that costs less than to read a long left operand an element at a time.
	lefts := t.Factors[:len(t.Lefts)]
	thin := formula.All(t.tall().Mul(t.K).Gt(tuning.streamedAbove), t.hasWholeChunks(lefts...), t.hasWholeChunks(t.Factors[len(lefts):]...).Not())
	t.addTile(groupTile{tuning.narrow, 1, fusedTuning.crews[tuning.narrow*int64(len(t.Dots))]}, t.tall().Gt(tuning.rows/2).Or(streamed), t.N.Gt(tuning.minCols).Or(thin))
}

// HasMiddleTile reports whether a tile can have three boxes across, which do not divide among dots or fused producers.
func (pr product) HasMiddleTile() bool {
	return len(pr.Dots) == 1 && !slices.ContainsFunc(pr.Tensor.Factors, func(f factor) bool { return !f.Mapped })
}

// A packing is the matrices that a factor's tensor map sees, and their pitch where they have to be packed.
type packing struct{ needed, planes, lines, rowBytes, pitch *formula.Formula }

func (t tensorPlanner) packing(f factor) packing {
	pk, length := packing{needed: formula.Number(1), planes: formula.Number(1), lines: t.outer(f)}, t.K
	if f.Mapped || f.InRegisters {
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

// A groupTile has some columns, the blocks of a cluster, and the crew that works its operands out.
type groupTile struct {
	wide, cluster int64
	crew
}

func (t tensorPlanner) addWarpGroups(tile groupTile, when ...*formula.Formula) {
	tuning, wide, cluster := groupTuning, tile.wide, tile.cluster
	packings, packed := t.packings()
	if !t.Fuses() {
		tile.crew = fusedTuning.copying
	}
	when = append([]*formula.Formula{device.WGMMA, t.volume().Gt(tuning.minVolume)}, append(distinct(when), packed.Le(device.ScratchLimit))...)
	p := t.add("matmul warp groups", tuning.rows, wide, 1, wide, when...)
	if p == nil {
		return
	}
	p.Summary = "A block stays for many tiles. One thread has tensor maps fill a ring of stages, and two warp groups multiply them."
	if t.Fuses() {
		p.Summary = "A block stays for many tiles. Warp groups take turns to work slices out into a ring of stages, and two others multiply them."
	}
	block := kit.SplitRoles(p.Plan, tile.producers, tile.producerRegisters, tile.consumerRegisters, cluster)
	lines := block * tuning.packChunks / 8
	p.Const("PRODUCERS", tile.producers)
	p.Const("RESIDENT", 1)
	p.Const("LINES", lines)
	p.Const("STAGES", tuning.ringBytes/t.stageBytes(tuning.rows, wide))
	clusters := device.Units.Div(cluster)
	s := t.schedule(p, t.tiling(tuning.rows*cluster, wide, clusters, tuning.tollSlices, device.ScratchLimit.Sub(packed)))
	used := s.pending.Mul(t.partialBytes())
	args := append(s.args(), s.works)
	var maps []plan.TensorMap
	for i, f := range t.Factors {
		pk, start := packings[i], p.Let(f.Name()+"Start", used)
		needed := p.Let(f.Name()+"Packed", pk.needed)
		pk.needed = needed.Formula
		used = start.Add(pk.bytes())
		if !f.InRegisters {
			blocks := pk.planes.Mul(pk.lines.CeilDiv(lines), pk.rowBytes.CeilDiv(lineBytes))
			p.AddPass("pack_"+f.Name(), formula.Where(pk.needed, blocks, 0), s.rows, start)
		}
		if f.Fusable {
			args = append(args, needed, p.Let(f.Name()+"Whole", t.loadsWhole(f)))
			pk.planes = pk.planes.Mul(needed) // a map of no planes is left blank
		}
		maps = append(maps, plan.TensorMap{
			Name: f.Name() + "Map", Source: formula.Where(pk.needed, formula.Of(-1).Sub(start), f.Matrices[0].Slot),
			RowBytes: pk.rowBytes, Rows: pk.lines, Planes: pk.planes, Pitch: formula.Where(pk.needed, pk.pitch, pk.rowBytes),
			TF32: t.Left.Bytes == 4 && !f.InRegisters,
		})
	}
	p.NeedScratch(used)
	pass := p.AddPass("groups", s.works.AtMost(clusters).Mul(cluster), args...)
	pass.Clustered, pass.Maps = true, maps
	pass.Shared = formula.Of(tuning.ringBytes + kit.SwizzleBytes)
	t.addFinish(p, s, block)
}
