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
		if s.Offsets == nil {
			when = append(when, s.Selected.Lt(s.width), s.width.Le(int64(widestOrdered)))
		} else {
			when = append(when, s.Elements().Le(int64(widestOrdered)))
		}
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
	items, least := s.Items(), max(tuning.cpuTileCost/s.Program.Cost(), 1)
	if s.Offsets == nil {
		span := p.Let("span", formula.Of(least).CeilDiv(s.width.AtLeast(1)))
		p.AddPass("walk", items.CeilDiv(span), items, span)
		return
	}
	steps := items.Add(s.Elements())
	span := p.Let("span", steps.CeilDiv(device.Units.Mul(scanTuning.listedPerUnit)).AtLeast(least))
	p.AddPass("walk", steps.Div(span).Add(1), items, s.Elements(), span)
}
