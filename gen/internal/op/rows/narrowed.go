package rows

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// binBytes is the shared memory in which a block counts 11 bits.
const binBytes = (2048 + 64) * kit.RegisterBytes

var narrowTuning = struct {
	from       int64 // a GPU streams only shorter selections
	share      int64 // a row is at least so many times as long as the selection
	spanShare  int64 // and so is a part
	slackShare int64 // the candidates may pass the selection by one in so many
}{from: 1024, share: 2, spanShare: 8, slackShare: 16}

// mayNarrow is true of a selection from rows of one width, whose keys take no scan.
func (s scanner) mayNarrow() bool {
	return s.Selects && s.Offsets == nil && s.Sweeps[len(s.Sweeps)-1].Scans == nil
}

// planNarrowed serves a selection that is too long to stream, and still drops most of a row.
func (s scanner) planNarrowed() {
	s = s.withoutWholeRows()
	s.Narrows = true
	p := s.start("rows parts", s.Selected.Gt(0), s.width.Ge(s.Selected.Mul(narrowTuning.share)))
	if p == nil {
		return
	}
	block, unroll := s.defineTile(p, scanTuning.block, s.unroll)
	s.boundRegisters(p, block, scanTuning.residentThreads)
	s.candidates = p.ConstOrArg("CANDIDATES", s.Selected.Add(s.Selected.Div(narrowTuning.slackShare)))
	each := unroll
	if !s.Kernel.Varies(s.Selected) {
		each = each.AtMost(oddAtLeast(s.candidates.CeilDiv(block)))
	}
	s.room, _ = s.defineRecords(p, block, each)
	s.addParts(p, block, block.Mul(unroll))
	p.Require(block.Mul(unroll.Mul(s.elementBytes - s.record).Add(s.threadBytes)).Add(binBytes + spareBytes).Le(device.MaxShared))
}

func (s scanner) addNarrowed(p *plan.Plan, c parts, args []plan.Value) {
	width := c.perRow.Mul(s.candidates)
	tiles, round := c.rows.Mul(width.CeilDiv(s.room)), plan.Round("merges")
	p.AddPass("narrow", c.jobs, args...)
	p.AddPass("stage", tiles, args...)
	p.AddPass("merge", tiles.Mul(width.Gt(formula.Apply("<<", s.room, round.Formula))), append(args, round)...).Repeats = true
	p.AddPass("choose", c.rows.Mul(s.Selected.CeilDiv(s.room)), args...)
}
