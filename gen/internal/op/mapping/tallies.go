package mapping

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// planTallies adds the plans for a map with accum arguments. All other plans add straight to global memory.
func planTallies(v *plan.Variant, fits *formula.Formula) {
	if p := v.AddPlan("histogram runs", v.Program, "%s", kit.Both("$cpu", fits)); p != nil {
		p.Summary = "A core counts a run of items in bins of its own, where those fit, and then adds them to the output."
		p.Define("BLOCK", "1")
		p.Define("TILE", "1 << 18")
		defineTallies(v, p, 1, 256<<10)
		p.AddPass("runs", "$BLOCK", "ceildiv($items, $TILE)", p.ItemArgs()...)
	}
	if p := v.AddPlan("histogram tiles", v.Program, "%s", fits); p != nil {
		p.Summary = "A bounded grid loops over the tiles. Where the bins fit, a group counts in copies of them in shared memory."
		p.Define("BLOCK", "min(%s, $maxBlock)", v.Knob("block", "512"))
		kit.DefinePacks(v, p, 4, kit.UnrollKnob.Max)
		p.Define("TILE", "$BLOCK * $PACK * $UNROLL")
		// With 32 copies each lane of a warp has a bank to itself.
		defineTallies(v, p, 32, kit.LeastShared)
		p.AddPass("tiles", "$BLOCK", "min(ceildiv($items, 2 * $TILE), $units * 2048 / $BLOCK)", p.ItemArgs()...)
	}
}

// defineTallies shares a group's memory out among the accum arguments. Where the
// length is open it takes so many bytes, and the kernel sees what fits.
func defineTallies(v *plan.Variant, p *plan.Plan, copies, bytes int64) {
	slots := kit.SlotsOf(v.Kernel, kit.IsAccum)
	for _, slot := range slots {
		arg := v.Kernel.Args[slot]
		room := func(bytes int64) string {
			return fmt.Sprintf("min($maxShared, %d) / %d / 8 * %d", bytes, len(slots), 8/v.Stored(arg).Bytes)
		}
		if name := fmt.Sprint("ROOM_", slot); arg.Slice {
			p.Define(name, "%s", room(bytes))
		} else {
			p.Define(name, "where(%s > %s, 1, (%[1]s) * min(%[3]d, floorpow2(%s / (%[1]s))))", v.Length(arg), room(bytes*3/2), copies, room(bytes))
		}
		p.Spaces[slot] = cprint.Tally
	}
	p.Data = slots
}
