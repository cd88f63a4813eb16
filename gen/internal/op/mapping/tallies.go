package mapping

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

var tallyTuning = struct {
	cpuTile, cpuBytes int64 // the items in a core's run, and the room for its bins
	block, loads      int64
	copies            int64 // of the bins; with one for each lane of a warp, each has a bank to itself
	minTiles          int64 // that a block counts before it adds its bins to the output
}{cpuTile: 1 << 18, cpuBytes: 256 << 10, block: 512, loads: 4, copies: device.Warp, minTiles: 2}

// planTallies adds the plans for a map with accum arguments. All other plans add straight to global memory.
func planTallies(v *plan.Variant, fits *formula.Formula) {
	if p := v.AddPlan("histogram runs", v.Program, device.CPU, fits); p != nil {
		p.Summary = "A core counts a run of items in bins of its own, where those fit, and then adds them to the output."
		p.SetBlock(1)
		tile := p.Const("TILE", tallyTuning.cpuTile)
		defineTallies(v, p, 1, tallyTuning.cpuBytes)
		p.AddItemPass("runs", v.Items().CeilDiv(tile))
	}
	if p := v.AddPlan("histogram tiles", v.Program, fits); p != nil {
		p.Summary = "A bounded grid loops over the tiles. Where the bins fit, a block counts in copies of them in shared memory."
		block := p.SetBlock(kit.Block(v, tallyTuning.block))
		vector, unroll := kit.DefineVectors(v, p, tallyTuning.loads, kit.UnrollKnob.Max)
		tile := p.Const("TILE", block.Mul(vector, unroll))
		defineTallies(v, p, tallyTuning.copies, device.LeastShared)
		p.AddItemPass("tiles", v.Items().CeilDiv(tile.Mul(tallyTuning.minTiles)).AtMost(kit.Resident(block)))
	}
}

// defineTallies shares a block's memory out among the accum arguments. Where the length is open it takes
// so many bytes, and the kernel sees what fits. A single copy of known length may take half as much again.
func defineTallies(v *plan.Variant, p *plan.Plan, copies, bytes int64) {
	slots := kit.SlotsOf(v.Kernel, kit.IsAccum)
	for _, slot := range slots {
		arg := v.Kernel.Args[slot]
		binsIn := func(bytes int64) *formula.Formula {
			return device.MaxShared.AtMost(bytes).Div(len(slots)).Div(kit.Alignment).Mul(kit.Alignment / v.Stored(arg).Bytes)
		}
		room := binsIn(bytes)
		if bins := v.Length(arg); !arg.Slice {
			room = formula.Where(bins.Gt(binsIn(bytes*3/2)), 1, bins.Mul(formula.Fit(room, bins).AtMost(copies)))
		}
		p.Const(fmt.Sprint("ROOM_", slot), room)
		p.Spaces[slot] = cprint.Tally
	}
	p.Data = slots
}
