package rows

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// planFixed adds the plans that keep a row in registers, for a width that is known when they are compiled.
// A thread may hold twice its usual share rather than leave a row to a loop.
func (r planner) planFixed() {
	if r.mayStage() {
		r.planStaged()
	}
	clustersAbove := tuning.block * r.held
	if r.combiningIsDear() && len(r.Program.Levels) == 1 {
		clustersAbove *= 2
	}
	if p, width := r.addCluster(r.width.Gt(clustersAbove)); p != nil {
		vector := p.Const("VECTOR", r.vector)
		team := p.Const("TEAM", width.CeilDiv(r.held).CeilPow2().AtMost(tuning.clusterTeam))
		block := p.SetBlock(r.Knob(kit.BlockKnob, tuning.block).AtLeast(team.Div(tuning.cluster)))
		each := cover(p, width, team, vector)
		if r.combiningIsDear() && kit.StateBytes(r.Program.Levels[0]) > kit.RegisterBytes {
			p.Const("RESIDENT", formula.Where(each.Le(r.held), formula.Of(tuning.residentThreads).Div(block), 1))
		}
		if r.movesFast() {
			p.Const("AHEAD", kit.TilesWithin(r.Variant, tuning.prefetchBytes, formula.Number(1)).AtLeast(1))
		}
		cluster := r.finishCluster(p, team, block)
		p.Require(cluster.Gt(1), each.Le(2*r.held))
	}
	r.planHeld()
}

// cover gives each thread of a team enough vectors to cover a row, and returns how many elements that is.
func cover(p *plan.Plan, width, team, vector *formula.Formula) *formula.Formula {
	return p.Const("UNROLL", width.CeilDiv(team.Mul(vector))).Mul(vector)
}

// movesFast is true of elements of 16 bits or fewer, which leave little time for computing.
func (r planner) movesFast() bool {
	return kit.VectorOf(r.Variant, kit.IsArray) > kit.VectorBytes/kit.RegisterBytes
}

// combiningIsDear reports whether a team combines several values in that time.
func (r planner) combiningIsDear() bool { return r.movesFast() && r.states > tuning.dearBytes }

// mayStage is false for records, which would pass through shared memory as words, and with the fields that the body does not use.
func (r planner) mayStage() bool { return !kit.HasRecords(r.Variant, kit.HasOwnArray) }

// halfHeld is a thread's share where there are threads to spare.
func (r planner) halfHeld() int64 { return max(1, r.held/2) }

// planVarying is planFixed for a width that is an argument. Each plan serves a range of widths with one compile.
func (r planner) planVarying() {
	if full := r.fullVector(); full > 1 && full <= r.halfHeld() {
		r.planRanges(full)
	}
	for _, team := range tuning.shortTeams {
		if r.mayStage() {
			r.planShort(team, r.halfHeld())
		}
	}
	r.planRanges(1)
}

func (r planner) planRanges(vector int64) {
	divides := formula.All(r.width.Gt(0), r.width.IsMultipleOf(vector))
	r.planAnyTeam(divides, vector, tuning.block, r.halfHeld())
	r.planAnyTeam(divides, vector, teamKnob.Max, r.held)
	for threads := tuning.block; threads*tuning.cluster <= tuning.clusterTeam; threads *= 2 {
		if p, _ := r.addCluster(divides); p != nil {
			p.Const("VECTOR", vector)
			block := p.SetBlock(threads)
			team := p.Const("TEAM", block.Mul(tuning.cluster))
			unroll := p.Const("UNROLL", r.held/vector)
			r.finishCluster(p, team, block)
			p.Require(r.width.Le(team.Mul(unroll, vector)))
		}
	}
}

// addHeld adds the pass in which a block holds a tile of rows.
func (r planner) addHeld(p *plan.Plan, tile *formula.Formula) {
	p.AddPass("held", r.Items().CeilDiv(tile), r.Items())
}

// finishStaged is addHeld for rows that take so many bytes of shared memory each.
func (r planner) finishStaged(p *plan.Plan, block, tile, bytes *formula.Formula) {
	p.Summary = "A block moves its rows through shared memory, 16 bytes at a time. A team of threads keeps a row in registers."
	r.addHeld(p, tile)
	p.Require(tile.Mul(bytes).Add(block.Mul(r.states), kit.VectorBytes*len(p.Staged)).Le(device.MaxShared))
}

// planStaged serves rows that threads could not read straight in whole vectors.
func (r planner) planStaged() {
	full := kit.VectorOf(r.Variant, kit.IsArray)
	p, width := r.add("rows held", r.width.Le(tuning.stagedVectors*full).Or(r.width.IsMultipleOf(full).Not()))
	if p == nil {
		return
	}
	rows, bytes := kit.StagedRows(r.Variant, kit.HasOwnArray)
	vector := p.Const("VECTOR", r.vector)
	staged := p.Const("STAGED", bytes.AtLeast(1))
	share := formula.Where(device.Shuffles, r.halfHeld(), r.held*3/2) // without shuffles a team is dear
	team := p.Const("TEAM", r.Knob(teamKnob, width.CeilDiv(share).CeilPow2()))
	each := cover(p, width, team, vector)
	// So many rows make each tile start at a whole vector.
	block := p.SetBlock(kit.Block(r.Variant, tuning.smallBlock).AtLeast(team.Mul(full)))
	tile := p.Const("TILE", block.Div(team).Mul(formula.Where(team.Gt(1), 1, formula.Fit(tuning.threadBytes, staged))))
	kit.Stage(r.Variant, p, rows)
	r.finishStaged(p, block, tile, staged)
	p.Require(block.Le(device.MaxBlock), each.Le(4*r.held))
}

func (r planner) planHeld() {
	p, width := r.add("rows held", r.width.Le(teamKnob.Max*r.held))
	if p == nil {
		return
	}
	p.Summary = "A team of threads keeps a row in registers, so that it is read and written once."
	vector := p.Const("VECTOR", r.vector)
	fillsAbove := tuning.block * r.held / 2
	if r.combiningIsDear() {
		fillsAbove = tuning.dearTeam * r.held
	}
	share := formula.Where(width.Gt(fillsAbove), r.held, r.halfHeld())
	usual := width.CeilDiv(share).CeilPow2().AtLeast(formula.Fit(width, vector).AtMost(tuning.sector))
	team := p.Const("TEAM", r.Knob(teamKnob, usual).AtMost(r.mostThreads()))
	each := cover(p, width, team, vector)
	block := p.SetBlock(team.AtLeast(r.block(tuning.smallBlock)))
	r.addHeld(p, p.Const("TILE", block.Div(team)))
	p.Require(each.Le(2 * r.held))
}

// planShort is planStaged for widths up to team * each, at which a team's own accesses would fill no sector of memory.
func (r planner) planShort(team, each int64) {
	p, _ := r.add("rows held", device.Shuffles, r.width.Gt(0), r.width.Le(team*each))
	if p == nil {
		return
	}
	p.Staged, _ = kit.StagedRows(r.Variant, kit.HasOwnArray)
	bytes := int64(0)
	for i, row := range p.Staged {
		p.Staged[i].Room = "TEAM * UNROLL"
		p.ConstOrArg(fmt.Sprint("PITCH_", row.Slot), r.width)
		bytes += team * each * r.Stored(r.Kernel.Args[row.Slot]).Bytes
	}
	p.Const("VECTOR", 1)
	shared := p.Const("TEAM", team).Gt(1)
	p.Const("UNROLL", each)
	block := p.SetBlock(device.MaxBlock.AtMost(tuning.smallBlock))
	tile := p.Const("TILE", block.Div(team).Mul(formula.Where(shared, 1, tuning.shortRows)))
	r.finishStaged(p, block, tile, formula.Of(bytes))
}

// planAnyTeam serves widths up to threads * each, as the team's size is an argument.
func (r planner) planAnyTeam(when *formula.Formula, vector, threads, each int64) {
	p, width := r.add("rows held", when)
	if p == nil {
		return
	}
	p.Summary = "A team of threads, sized at each launch, keeps a row in registers, so that it is read and written once."
	p.Const("VECTOR", vector)
	p.Const("UNROLL", each/vector)
	block := p.SetBlock(r.block(threads))
	least := formula.Fit(width, tuning.minLoads).AtMost(tuning.sector / vector)
	team := p.ConstOrArg("TEAM", width.CeilDiv(each).CeilPow2().AtLeast(least).AtMost(block))
	r.addHeld(p, p.ConstOrArg("TILE", block.Div(team)))
	p.Require(r.width.Le(block.Mul(each)))
}

// addCluster starts a plan in which several blocks share a row. Nothing there orders
// their reads of a row's own value before the write of its new one.
func (r planner) addCluster(when *formula.Formula) (*plan.Plan, *formula.Formula) {
	updates := slices.ContainsFunc(r.Kernel.Args, func(arg spec.Arg) bool { return kit.IsByRow(arg) && arg.Mode == spec.InOut })
	if updates || r.states == 0 {
		return nil, nil
	}
	return r.add("rows cluster", device.Shuffles, device.MaxCluster.Gt(0), when)
}

// finishCluster returns the blocks in a cluster.
func (r planner) finishCluster(p *plan.Plan, team, block *formula.Formula) *formula.Formula {
	p.Summary = "A cluster of blocks keeps a row in registers, so that it is read and written once."
	cluster := p.Const("CLUSTER", team.Div(block).AtLeast(1))
	p.AddPass("cluster", r.Items().Mul(cluster)).Clustered = true
	p.Require(cluster.Le(device.MaxCluster), team.Div(device.Warp).Add(1).Mul(r.states).Le(device.MaxShared))
	return cluster
}
