package rows

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// parts says how rows are shared out, in the terms of the templates.
type parts struct {
	slots, elements, widest *formula.Formula
	jobs, rows              *formula.Formula // the blocks of a pass that takes each part, and of one that takes each row
	cut                     *formula.Formula // whether a row may have several
	perRow                  *formula.Formula // the parts of a row, or nil if rows are ragged
	args                    []plan.Value
}

func mostParts() *formula.Formula {
	return formula.Where(device.CPU, scanTuning.cpuParts, scanTuning.parts)
}

// cutFixed cuts rows of one width into as many parts as fill the device, and keep their sums accurate.
func (s scanner) cutFixed(p *plan.Plan, tile *formula.Formula) parts {
	p.Summary = "A block reads along a row, or along a part of it if rows are few, and carries its scans from tile to tile."
	items, least := s.Items(), formula.Number(1)
	if s.Streams {
		least = s.Selected.Mul(scanTuning.spanShare)
	} else if s.Narrows {
		least = s.Selected.Mul(narrowTuning.spanShare)
	}
	wanted := device.Units.Mul(scanTuning.blocksPerUnit).Div(items.AtLeast(1)).AtLeast(s.width.CeilDiv(scanTuning.accurateSpan))
	span := p.Let("span", s.width.CeilDiv(wanted.AtMost(mostParts())).AtLeast(least).RoundUp(tile))
	count := p.Let("parts", s.width.CeilDiv(span))
	slots := items.Mul(count)
	return parts{slots, items.Mul(s.width), s.width, slots, items.Formula, count.Gt(1), count.Formula, []plan.Value{items, span, count}}
}

func (s scanner) cutRagged(p *plan.Plan, tile *formula.Formula) parts {
	p.Summary = "Rows and elements are shared out evenly, by merge path. A block takes a tile of whole rows, or a part of a long one."
	items, elements := s.Items(), s.Elements()
	p.Const("PARTS", mostParts())
	if s.Streams {
		p.ConstOrArg("SPAN", s.Selected.Mul(scanTuning.spanShare))
	}
	slack, whole := tile.Div(scanTuning.slackShare), tile.Add(1).Sub(s.align)
	if s.Walks { // no tile has to hold them
		slack = formula.Of(max(s.leastWalked(), s.cpuUnroll))
		whole = slack.Mul(2)
	}
	step := p.Const("STEP", whole.Sub(p.Const("SLACK", slack)))
	slots := p.Let("slots", items.Add(elements).Div(step).Add(1))
	jobs := slots.AtMost(device.Units.Mul(scanTuning.listedPerUnit))
	return parts{slots.Formula, elements.Formula, elements.Formula, jobs, jobs, formula.Number(1), nil, []plan.Value{items, elements, slots}}
}

// addParts adds the passes over long rows and, before those, the ones that ragged rows need.
func (s scanner) addParts(p *plan.Plan, block, tile *formula.Formula) {
	align := formula.Number(1)
	if s.record == 0 && s.unroll >= scanTuning.alignedUnroll {
		align = block.AtMost(device.Warp)
	}
	s.align = p.Const("ALIGN", align)
	cut := s.cutFixed
	if s.Offsets != nil {
		cut = s.cutRagged
	}
	c := cut(p, tile)
	args, scratch := c.args, formula.Number(0)
	if slotBytes := s.states + cutBytes*int64(len(s.Offsets)); slotBytes > 0 {
		slotPitch := p.Let("slotPitch", c.slots.RoundUp(kit.VectorBytes))
		args, scratch = append(args, slotPitch), slotPitch.Mul(slotBytes)
	}
	switch {
	case s.Streams:
		scratch = scratch.Add(c.slots.Mul(s.Selected, s.record, c.cut))
	case s.Narrows:
		pitch := p.Let("pitch", c.slots.Mul(s.candidates))
		args, scratch = append(args, pitch), scratch.Add(pitch.Mul(2*s.record))
	case s.record > 0:
		pitch, bytes := p.Let("pitch", c.elements.RoundUp(kit.VectorBytes)), 2*s.record
		for _, slot := range s.Outputs {
			bytes += s.Stored(s.Kernel.Args[slot]).Bytes
		}
		args, scratch = append(args, pitch), scratch.Add(pitch.Mul(bytes))
	}
	if s.Offsets != nil {
		scratch = scratch.Add(kit.VectorBytes)
		p.AddPass("cuts", c.slots.CeilDiv(block), args...)
		p.AddPass(map[bool]string{false: "tiles", true: "walk"}[s.Walks], c.slots, args...)
	}
	p.NeedScratch(scratch)
	for level, totalled := range s.Totalled {
		jobs := c.jobs
		if !totalled {
			jobs = jobs.Mul(c.cut)
		}
		p.AddPass(fmt.Sprint("level", level), jobs, args...)
	}
	s.addItems(p, c, tile, args)
	if s.Program.Result != nil {
		p.AddPass("result", c.rows.CeilDiv(block.CeilDiv(device.Warp)), args...)
	}
}

func (s scanner) addItems(p *plan.Plan, c parts, tile *formula.Formula, args []plan.Value) {
	switch {
	case s.Streams:
		p.AddPass("sift", c.jobs, args...)
		p.AddPass("choose", c.rows.Mul(c.cut), args...)
	case s.Narrows:
		s.addNarrowed(p, c, args)
	case s.record > 0:
		p.AddPass("stage", c.jobs, args...)
		round := plan.Round("merges")
		run := formula.Apply("<<", tile, round.Formula)
		p.AddPass("merge", c.jobs.Mul(c.widest.Gt(run)), append(args, round)...).Repeats = true
		p.AddPass("gather", c.jobs, args...)
	case s.Program.Item.Body != nil:
		p.AddPass("items", c.jobs, args...)
	}
	if s.record > 0 {
		p.Require(c.widest.Le(int64(widestOrdered)))
	}
}
