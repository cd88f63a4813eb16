package cprint

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// failIf ends the item with a fault. In a team it reports the fault at once, and ends only the round if it is in one.
func (p *Printer) failIf(condition, code string) {
	if p.faultSlot() == nil {
		p.line("if (%s) return %s;", condition, code)
		return
	}
	p.line("if (%s) {\nkg_report_first(%s, %s);", condition, p.names.Of(p.faultSlot()), code)
	if p.round == nil {
		p.line("return 0;\n}")
		return
	}
	if failed := p.round.Rounds.Failed; failed != nil {
		p.line("%s = true;", p.names.Of(failed))
	}
	p.jump(jump{label: p.round.Label, again: true}, "continue")
	p.line("}")
}

// passOn makes a call that may fault.
func (p *Printer) passOn(call string) {
	if p.faultSlot() == nil {
		p.line("{ const u32 fault = %s; if (fault) return fault; }", call)
		return
	}
	p.line("{\nconst u32 fault = %s;", call)
	p.failIf("fault", "fault")
	p.line("}")
}

func (p *Printer) faultSlot() *ir.Var {
	if i := slices.IndexFunc(p.fn.Params, func(v *ir.Var) bool { return v.Role == ir.FaultSlot }); i >= 0 {
		return p.fn.Params[i]
	}
	return nil
}

func (p *Printer) barrier() {
	p.line("kg_meet();")
	if name := p.names.Of(latest{}); name != "" { // other threads may have made calls
		p.line("%s = (kg_latest)1;", name)
	}
}

func (p *Printer) across(s *ir.Across) {
	helper := fmt.Sprint("kg_across_", p.Merger(s.Merge, s.Value.Of).Suffix())
	p.line("%s = %s(%[1]s, %[3]s);", p.names.Of(s.Value), helper, p.names.Of(s.Slots))
}
