package rows

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A multiprocessor holds several groups of this size, so that some load while others work.
const rowBlock = 256

// planFixed adds the plans that keep a row in registers, for a width that is known when they are compiled.
func (r rowPlanner) planFixed() {
	r.planStaged()
	clustersAbove := rowBlock * r.held
	if r.combiningIsDear() && len(r.Program.Levels) == 1 {
		clustersAbove *= 2
	}
	if p := r.addCluster("%s > %d", r.width, clustersAbove); p != nil {
		p.Define("TEAM", "min(4096, ceilpow2(ceildiv($WIDTH, %d)))", r.held)
		p.Define("BLOCK", "max(%s, $TEAM / 8)", r.Knob("block", "%d", rowBlock))
		p.Define("UNROLL", "ceildiv($WIDTH, $TEAM * $PACK)")
		if r.combiningIsDear() && kit.StateBytes(r.Program.Levels[0]) > 4 {
			p.Define("RESIDENT", "where($UNROLL * $PACK <= %d, 1024 / $BLOCK, 1)", r.held)
		}
		r.finishCluster(p)
		p.Require("$CLUSTER > 1 && $UNROLL * $PACK <= %d", 2*r.held)
	}
	r.planHeld()
}

// combiningIsDear reports whether a team combines several values, in the short time that 16-bit elements take to move.
func (r rowPlanner) combiningIsDear() bool {
	return kit.PackOf(r.Variant, kit.IsArray) > 4 && r.states > 8
}

// planVarying is planFixed for a width that is an argument. Each plan serves a range of widths with one compile.
func (r rowPlanner) planVarying() {
	each := max(1, r.held/2)
	if full := r.fullPack(); full > 1 && full <= each {
		r.pack = ir.Formula("%d", full)
		r.planRanges(each)
		r.pack = ir.Formula("1")
	}
	for _, team := range []int64{1, 2, 4} {
		r.planShort(team, each)
	}
	r.planRanges(each)
}

func (r rowPlanner) planRanges(each int64) {
	r.planAnyTeam(rowBlock, each)
	r.planAnyTeam(1024, r.held)
	for _, block := range []int64{rowBlock, 2 * rowBlock} {
		if p := r.addCluster("%s > 0 && (%[1]s) %% %s == 0", r.width, r.pack); p != nil {
			p.Define("BLOCK", "%d", block)
			p.Define("TEAM", "8 * $BLOCK")
			p.Define("UNROLL", "%d / $PACK", r.held)
			r.finishCluster(p)
			p.Require("%s <= $TEAM * $UNROLL * $PACK", r.width)
		}
	}
}

const stagedRowsSummary = "A group moves its rows through shared memory, 16 bytes at a time. A team of threads keeps a row in registers."

// planStaged serves rows that threads could not read straight in whole packs.
func (r rowPlanner) planStaged() {
	full := kit.PackOf(r.Variant, kit.IsArray)
	p := r.add("rows held", "%s <= %d || (%[1]s) %% %[3]d != 0", r.width, 8*full, full)
	if p == nil {
		return
	}
	p.Summary = stagedRowsSummary
	rows, bytes := kit.StagedRows(r.Variant, kit.HasOwnArray)
	p.Define("PACK", "%s", r.pack)
	p.Define("STAGED", "max(1, %s)", bytes)
	// Without shuffles a team is dear, so OpenCL gives a thread more.
	p.Define("TEAM", "%s", r.Knob("team", "ceilpow2(ceildiv($WIDTH, where($cuda, %d, %d)))", max(1, r.held/2), r.held*3/2))
	p.Define("UNROLL", "ceildiv($WIDTH, $TEAM * $PACK)")
	// So many rows make each tile start at a multiple of 16 bytes.
	p.Define("BLOCK", "max(min(%s, $maxBlock), $TEAM * %d)", r.Knob("block", "128"), full)
	p.Define("TILE", "$BLOCK / $TEAM * where($TEAM > 1, 1, floorpow2(64 / $STAGED))")
	kit.DefinePitches(r.Variant, p, rows)
	p.Staged = rows
	p.AddPass("held", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("$BLOCK <= $maxBlock && $UNROLL * $PACK <= %d && $TILE * $STAGED + $BLOCK * %d + %d <= $maxShared", 4*r.held, r.states, 16*len(rows))
}

func (r rowPlanner) planHeld() {
	p := r.add("rows held", "%s <= %d", r.width, 1024*r.held)
	if p == nil {
		return
	}
	p.Summary = "A team of threads keeps a row in registers, so that it is read and written once."
	p.Define("PACK", "%s", r.pack)
	fillsAbove := rowBlock * r.held / 2
	if r.combiningIsDear() {
		fillsAbove = 8 * r.held
	}
	team := r.Knob("team", "max(ceilpow2(ceildiv($WIDTH, where($WIDTH > %d, %d, %d))), min(8, floorpow2($WIDTH / $PACK)))",
		fillsAbove, r.held, max(1, r.held/2))
	p.Define("TEAM", "min(%s, %s)", team, r.mostThreads())
	p.Define("UNROLL", "ceildiv($WIDTH, $TEAM * $PACK)")
	p.Define("BLOCK", "max($TEAM, min(%s, %s))", r.Knob("block", "128"), r.mostThreads())
	p.Define("TILE", "$BLOCK / $TEAM")
	p.AddPass("held", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("$UNROLL * $PACK <= %d", 2*r.held)
}

// planShort is planStaged for widths up to team * each, at which a team's own accesses would fill no sector of memory.
func (r rowPlanner) planShort(team, each int64) {
	p := r.add("rows held", "$cuda && %s > 0 && %[1]s <= %d", r.width, team*each)
	if p == nil {
		return
	}
	p.Summary = stagedRowsSummary
	p.Staged, _ = kit.StagedRows(r.Variant, kit.HasOwnArray)
	bytes := int64(0)
	for i, row := range p.Staged {
		p.Staged[i].Room = "TEAM * UNROLL"
		p.Set(fmt.Sprint("PITCH_", row.Slot), "%s", r.width)
		bytes += team * each * r.Stored(r.Kernel.Args[row.Slot]).Bytes
	}
	p.Define("PACK", "1")
	p.Define("TEAM", "%d", team)
	p.Define("UNROLL", "%d", each)
	p.Define("BLOCK", "min(128, $maxBlock)")
	p.Define("TILE", "$BLOCK / $TEAM * where($TEAM > 1, 1, 2)")
	p.AddPass("held", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("$TILE * %d + $BLOCK * %d + %d <= $maxShared", bytes, r.states, 16*len(p.Staged))
}

// planAnyTeam serves widths up to block * each, as the team's size is an argument.
func (r rowPlanner) planAnyTeam(block, each int64) {
	p := r.add("rows held", "%s > 0 && (%[1]s) %% %s == 0", r.width, r.pack)
	if p == nil {
		return
	}
	p.Summary = "A team of threads, sized at each launch, keeps a row in registers, so that it is read and written once."
	p.Define("PACK", "%s", r.pack)
	p.Define("UNROLL", "%d / $PACK", each)
	p.Define("BLOCK", "min(%s, %s)", r.Knob("block", "%d", block), r.mostThreads())
	// A team covers a whole sector of memory, unless that leaves a thread too few loads.
	p.Set("TEAM", "min($BLOCK, max(ceilpow2(ceildiv($WIDTH, %d)), min(8 / $PACK, floorpow2($WIDTH / 4))))", each)
	p.Set("TILE", "$BLOCK / $TEAM")
	p.AddPass("held", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("%s <= $BLOCK * %d", r.width, each)
}

// addCluster starts a plan in which several groups share a row. Nothing there orders
// their reads of a row's own value before the write of its new one.
func (r rowPlanner) addCluster(when string, args ...any) *plan.Plan {
	updates := slices.ContainsFunc(r.Kernel.Args, func(arg spec.Arg) bool { return kit.IsByRow(arg) && arg.Mode == spec.InOut })
	if updates || r.states == 0 {
		return nil
	}
	p := r.add("rows cluster", "$cuda && %s", ir.Formula(when, args...))
	if p != nil {
		p.Summary = "A cluster of groups keeps a row in registers, so that it is read and written once."
		p.Define("PACK", "%s", r.pack)
	}
	return p
}

func (r rowPlanner) finishCluster(p *plan.Plan) {
	p.Define("CLUSTER", "max(1, $TEAM / $BLOCK)")
	p.AddPass("cluster", "$BLOCK", "$items * $CLUSTER")
	p.Require("$CLUSTER <= $maxCluster && ($TEAM / 32 + 1) * %d <= $maxShared", r.states)
}
