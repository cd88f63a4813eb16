// Package group runs a body once for each item, on a team of threads.
//
// The front end leaves a body whose loops over threads are plain loops, and whose large arrays are Grouped memory.
// distribute makes of that what each thread runs: it shares the work out (spread.go), adds barriers (barriers.go),
// places the arrays (place.go) by how rounds use them (memory.go), and deals the rounds out (steps.go).
package group

import (
	"fmt"
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: group.
var Op = plan.Op{
	Name:  "group",
	Flow:  flow.Flow{Calls: flow.Threads},
	Knobs: []plan.Knob{kit.BlockKnob, teamKnob},
	Check: kit.Forms{}.Check,
	Plan:  planGroup,
}

var teamKnob = plan.Knob{Name: "team", Min: 1, Max: 1024}

var tuning = struct {
	team, block int64 // the usual most threads for an item, and those of a block of small teams
	rounds      int64 // how many of the widest loop's rounds a thread takes, until the team fills a warp
	// With more shared memory than this for each thread, a multiprocessor has too few of them to hide latency.
	sharedPerThread int64
	sharedPerBlock  int64 // for a block of small teams
	ownedBytes      int64 // of an array's entries in one thread's registers
	stagedBytes     int64 // of an input that is copied; the caches serve a longer one
	lonely          int64 // without shuffles, a team this small is one thread, so that several can share a block
	cpuFrame        int64 // the most bytes on a core's stack
	blocksPerUnit   int64 // where arrays are in scratch memory
	// Rounds with so many accesses to shared memory under one condition are skipped in runs of so many steps.
	guardedAccesses int
	run             int64
}{
	team: 256, block: 128, rounds: 8, sharedPerThread: 128, sharedPerBlock: 24 << 10,
	ownedBytes: 256, stagedBytes: 16 << 10, lonely: 4, cpuFrame: 128 << 10, blocksPerUnit: 4,
	guardedAccesses: 3, run: 2,
}

// A home is where a plan has the arrays that threads share.
type home uint8

const (
	static home = iota
	dynamic
	scratch
)

var summaries = map[home]string{
	static:  "A team of TEAM threads takes an item. The arrays that they share are in shared memory.",
	dynamic: "A team takes an item. The arrays that its threads share need more shared memory than a block has unasked.",
	scratch: "A bounded grid of teams loops over the items. Their arrays are in a scratch buffer.",
}

// layout is what the template needs.
type layout struct {
	Dynamic bool
	Arrays  []array
}

// An array has ROOM_n elements for each team of a block, and starts START_n bytes into the block's memory.
type array struct {
	Memory *ir.Var
	Number int
}

type planner struct {
	*plan.Variant
	team *formula.Formula // the threads that suit an item on a GPU
}

func planGroup(v *plan.Variant) {
	near, nearPlaces := distribute(v, true)
	far, farPlaces := distribute(v, false)
	if bytes, _ := plan.FrameBytes(far).Constant(); bytes > 2*kit.MaxFrameBytes {
		v.Errorf(v.Kernel.Body.PosAt(0), "a thread's own arrays and structs take %d bytes, and the limit for op: group is %d; "+
			"those of rounds, of functions with no loop over threads and of sorted count, so declare large ones in the body and pass pointers",
			bytes, 2*kit.MaxFrameBytes)
		return
	}
	g := planner{v, v.Knob(teamKnob, usualTeam(v, near, nearPlaces))}
	g.add(static, near, nearPlaces)
	g.add(dynamic, near, nearPlaces)
	g.add(scratch, far, farPlaces)
}

// usualTeam has a thread for each round of the narrowest loop. It has more where other
// loops are far wider, or where the arrays would crowd out other teams or the registers.
func usualTeam(v *plan.Variant, program *ir.Program, places *placement) *formula.Formula {
	var narrowest, widest *formula.Formula
	seen := map[string]bool{}
	ir.Walk(program.Item.Body, func(s ir.Stmt) {
		if rounds := ir.RoundsOf(s); rounds != nil && !seen[fmt.Sprint(rounds.Count, rounds.Copies)] {
			count := rounds.Count.Formula
			if !isAtMost(v, count, math.MaxInt32) {
				v.AddRule(v.Kernel.Body.PosAt(0), count.Le(math.MaxInt32), "a loop over threads or an array of the group counts to %s, and the limit is %d", count, math.MaxInt32)
			}
			if seen[fmt.Sprint(rounds.Count, rounds.Copies)] = true; rounds.Copies {
				return
			} else if narrowest == nil {
				narrowest, widest = count, count
			} else {
				narrowest, widest = narrowest.AtMost(count), widest.AtLeast(count)
			}
		}
	})
	var shared, owned []*formula.Formula
	for _, memory := range sharedBy(program) {
		shared = append(shared, elements(memory.Dims).Fold(map[string]int64{teamSlots.String(): 0}).Mul(memory.Of.Size()))
	}
	for _, memory := range sharedBy(v.Program) {
		if places.isOwned(memory) {
			owned = append(owned, elements(memory.Dims).Mul(memory.Of.Size()))
		}
	}
	team := narrowest.CeilPow2().AtLeast(formula.Fit(widest, tuning.rounds).AtMost(device.Warp)).
		AtLeast(formula.Fit(plan.Sum(shared), tuning.sharedPerThread)).AtMost(tuning.team)
	if owned != nil {
		team = team.AtLeast(formula.Fit(plan.Sum(owned), tuning.ownedBytes))
	}
	return team.AtMost(widest.CeilPow2())
}

// sharedBy lists the memory that a program's threads share.
func sharedBy(program *ir.Program) (memories []*ir.Var) {
	for _, param := range program.Item.Params {
		if param.Role == ir.Grouped {
			memories = append(memories, param)
		}
	}
	return memories
}

func (g planner) add(at home, program *ir.Program, places *placement) {
	var when []*formula.Formula
	if at == dynamic {
		when = append(when, device.MMA)
	}
	p := g.AddPlan("group teams", program, when...)
	if p == nil {
		return
	}
	p.Summary = summaries[at]
	wish := p.Const("WISH", g.team.AtMost(device.MaxBlock))
	team := p.Const("TEAM", formula.Where(device.CPU.Or(formula.All(device.Shuffles.Not(), wish.Le(tuning.lonely))), 1, wish))
	p.Const("SLOTS", formula.Where(device.Shuffles, team.CeilDiv(device.Warp), team))
	p.Const("PADDED", team.Gt(1))
	p.Const("RUN", formula.Where(team.Gt(1), tuning.run, 1))
	data, teams, bytes := g.layOut(p, at, places, team)
	p.Data = data
	p.SetBlock(formula.Where(device.CPU, 1, team.Mul(teams)))
	frame := plan.FrameBytes(program)
	fits := frame.Le(formula.Where(device.CPU, tuning.cpuFrame, 2*kit.MaxFrameBytes))
	if bytes, known := frame.Constant(); known && bytes <= 2*kit.MaxFrameBytes {
		fits = formula.Number(1)
	}
	switch at {
	case static:
		p.AddItemPass("teams", g.Items().CeilDiv(teams))
		p.Require(fits, bytes.Le(device.MaxShared))
	case dynamic:
		p.AddItemPass("teams", g.Items().CeilDiv(teams))
		p.Passes[0].Shared = bytes
		p.Require(fits, bytes.Le(device.MaxDynamic))
	case scratch:
		blocks := p.Let("blocks", g.Items().AtMost(device.Units.Mul(tuning.blocksPerUnit), device.ScratchLimit.Div(bytes).AtLeast(1)))
		p.NeedScratch(blocks.Mul(bytes))
		p.AddItemPass("teams", blocks)
		p.Require(fits)
	}
}

// layOut defines how many teams a block has, and where their arrays are in its bytes.
func (g planner) layOut(p *plan.Plan, at home, places *placement, team *formula.Formula) (data layout, teams, bytes *formula.Formula) {
	data.Dynamic, teams = at == dynamic, formula.Number(1)
	memories := sharedBy(p.Program)
	rooms, sizes := make([]*formula.Formula, len(memories)), make([]*formula.Formula, len(memories))
	for i, memory := range memories {
		// The teams of a warp lie an odd multiple of their size apart, and so in different banks.
		length := places.length(memory)
		if memory.Dims != nil && at == static {
			apart := formula.Where(team.Lt(device.Warp), team, 1)
			length = formula.Apply("|", length.CeilDiv(apart), team.Lt(device.Warp)).Mul(apart)
		}
		rooms[i] = p.Const(fmt.Sprint("ROOM_", i), length)
		sizes[i] = rooms[i].Mul(memory.Of.Size())
	}
	if at == static {
		// Only a warp's threads can wait for each other without the rest of their block.
		independent := formula.All(device.GPU, team.Le(formula.Where(device.Shuffles, device.Warp, 1)))
		most := kit.Block(g.Variant, tuning.block).Div(team).AtLeast(1).AtMost(formula.Fit(tuning.sharedPerBlock, plan.Sum(sizes).AtLeast(1)))
		teams = formula.Where(independent, most, 1)
	}
	teams, bytes = p.Const("TEAMS", teams), formula.Number(0)
	for i, memory := range memories {
		data.Arrays = append(data.Arrays, array{memory, i})
		bytes = p.Const(fmt.Sprint("START_", i), bytes).Add(sizes[i].Mul(teams).RoundUp(kit.VectorBytes))
	}
	return data, teams, p.Const("BYTES", bytes.AtLeast(kit.VectorBytes))
}
