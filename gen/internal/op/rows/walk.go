package rows

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// mostInserted is the longest selection that a core keeps in order by insertion.
const mostInserted = 64

// planWalk serves a CPU, which has no use for tiles unless it sorts.
func (s scanner) planWalk() {
	when := []*formula.Formula{device.CPU}
	if s.record > 0 {
		if !s.Selects || s.ItemSweep.Scans != nil {
			return
		}
		when = append(when, s.Selected.Gt(0), s.Selected.Le(mostInserted))
	}
	switch s.Walks = true; {
	case s.Offsets == nil:
		s.planFixedWalk(when)
	case s.record > 0:
		s.planStreamed(when...)
	default:
		s.planParts(1, 1, when...)
	}
}

// leastWalked is how many elements repay a core's start.
func (s scanner) leastWalked() int64 { return max(tuning.cpuTileCost/s.Program.Cost(), 1) }

func (s scanner) planFixedWalk(when []*formula.Formula) {
	if s.record > 0 {
		when = append(when, s.Selected.Lt(s.width), s.width.Le(int64(widestOrdered)))
	}
	p := s.start("rows walk", when...)
	if p == nil {
		return
	}
	p.Summary = "A core walks along whole rows, once for each combined value that the next depends on."
	p.SetBlock(1)
	if s.record > 0 {
		p.Const("WORDS", s.record/kit.RegisterBytes)
		p.Const("ROOM", mostInserted)
	}
	span := p.Let("span", formula.Of(s.leastWalked()).CeilDiv(s.width.AtLeast(1)))
	p.AddPass("walk", s.Items().CeilDiv(span), s.Items(), span)
}
