package attention

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

var tuning = struct {
	block, few, blocksPerUnit int64 // a plain block has so many threads, and takes so many rows at a time
	coreTile, coreColumns     int64 // the keys and the columns that a core takes at a time
	height                    int64 // a thread's rows in a tile of many
	cachedElements            int64 // of the keys and values that works share in the L2 cache
	tasksPerCore              int64
	leastKeys                 int64 // of a part
	mostKeys                  int64 // of a part on tensor cores, which truncate as they add
	mostWide                  int64 // the largest head that their registers hold
}{
	block: 128, few: 8, blocksPerUnit: 8, coreTile: 64, coreColumns: 256, height: 4, cachedElements: 8 << 20,
	tasksPerCore: 2, leastKeys: 256, mostKeys: 1 << 18, mostWide: 256,
}

// A planner adds the plans in the order of preference. A row is one head of one query, and a block's rows are of one group.
type planner struct {
	*plan.Variant
	extents
	fits *formula.Formula
}

func planAttention(v *plan.Variant) {
	if !checkArrays(v) {
		return
	}
	a := planner{v, extentsOf(v, v.Program), kit.FrameFits(v)}
	a.planTensors()
	a.planTiles()
	if p := a.start("attention blocks", v.Program, device.GPU); p != nil {
		p.Summary = "A block takes a few rows. Each thread scores one key of a tile, and then adds up one column of the values."
		block := p.SetBlock(formula.Of(tuning.block).AtMost(device.MaxBlock.FloorPow2()))
		p.Const("TILE", block)
		a.definePlain(p, block, kit.LineBytes)
		a.addPasses(p, formula.Of(tuning.few), a.Wide.CeilDiv(block), device.Units.Mul(tuning.blocksPerUnit))
		p.Require(block.Ge(tuning.few))
	}
	if p := a.start("attention cores", v.Program); p != nil {
		p.Summary = "A core takes one row, and its keys a tile at a time."
		p.SetBlock(1)
		p.Const("TILE", tuning.coreTile)
		columns := p.Const("COLUMNS", formula.Where(device.CPU, tuning.coreColumns, device.Warp))
		a.addPasses(p, formula.Of(1), a.Wide.CeilDiv(columns), device.Units.Mul(tuning.tasksPerCore))
	}
}

func (a planner) share() *formula.Formula { return a.Heads.Div(a.Groups.AtLeast(1)) }

func (a planner) rows() *formula.Formula { return a.Queries.Mul(a.share()) }

func (a planner) start(template string, program *ir.Program, when ...*formula.Formula) *plan.Plan {
	p := a.AddPlan(template, program, append(when, a.fits)...)
	if p == nil {
		return nil
	}
	for _, slot := range kit.SlotsOf(a.Kernel, kit.IsByRow) {
		p.Elements[slot] = "@_buf[coord0]"
	}
	for i, extent := range []*formula.Formula{a.Queries, a.Keys, a.Heads, a.Groups, a.share(), a.Inner, a.Wide} {
		p.ConstOrArg([]string{"QUERIES", "KEYS", "HEADS", "GROUPS", "SHARE", "INNER", "WIDE"}[i], extent)
	}
	return p
}

func (a planner) definePlain(p *plan.Plan, team *formula.Formula, stretchBytes int64) {
	p.Const("TEAM", team)
	p.Const("FEW", tuning.few)
	p.Const("STRETCH", stretchBytes/max(a.Program.Levels[0].State.Bytes, kit.RegisterBytes))
}

// A sharing says how many works there are, and how much scratch memory their parts take.
type sharing struct {
	works, scratch *formula.Formula
	lines, parts   plan.Value
	args           []plan.Value
}

// shareOut gives a work tall rows and one of some slices of their columns. Where fewer than wanted works
// come of that, it deals the tiles of keys out to several parts.
func (a planner) shareOut(p *plan.Plan, tall, sliced, wanted, room *formula.Formula) sharing {
	strips, across := p.Let("strips", a.rows().CeilDiv(p.Const("TALL", tall))), p.Let("slices", sliced)
	lines := p.Let("lines", a.Items().Mul(a.Queries, a.Heads))
	blocks, partBytes := a.Items().Mul(a.Groups, strips, across), lines.Mul(a.Wide.Add(2), a.Program.Levels[1].State.Bytes)
	parts := p.Let("parts", wanted.Div(blocks.AtLeast(1)).AtLeast(a.Keys.CeilDiv(tuning.mostKeys)).
		AtMost(a.Keys.Div(tuning.leastKeys), room.Div(partBytes.AtLeast(1))).AtLeast(1))
	pairs := p.Let("pairs", a.Items().Mul(a.Groups))
	cached := formula.Of(tuning.cachedElements).Div(a.Keys.Mul(a.Inner.Add(a.Wide)).AtLeast(1)).AtMost(pairs)
	banded := p.Let("banded", formula.Where(device.CPU, 1, cached.AtLeast(1)))
	args := []plan.Value{strips, across, pairs, banded, lines, parts}
	return sharing{blocks.Mul(parts), formula.Where(parts.Gt(1), parts.Mul(partBytes), 0), lines, parts, args}
}

// addPasses gives each work a block.
func (a planner) addPasses(p *plan.Plan, tall, sliced, wanted *formula.Formula) {
	s := a.shareOut(p, tall, sliced, wanted, device.ScratchLimit)
	p.NeedScratch(s.scratch)
	p.AddPass("attend", s.works, s.args...)
	a.addJoin(p, s)
}

func (a planner) addJoin(p *plan.Plan, s sharing) {
	p.AddPass("join", formula.Where(s.parts.Gt(1), s.lines.Mul(a.Wide).CeilDiv(formula.Name("$BLOCK")), 0), s.lines, s.parts)
}

// bounded is the program with a stage that tells what is visible in a whole tile.
func (a planner) bounded() *ir.Program {
	program, attention := *a.Program, *a.Program.Attention
	program.Attention, attention.Bounds = &attention, boundsOf(attention.Visible)
	return &program
}
