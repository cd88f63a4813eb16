package cprint

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// failIf ends the item with a fault. Given the slot, it reports the fault at once, and ends only the round if it is in one.
func (p *Printer) failIf(condition, fault string) {
	if p.param(ir.FaultSlot) == "" {
		p.line("if (%s) return %s;", condition, fault)
		return
	}
	p.line("if (%s) {\nkg_report(%s, %s, %s, 0);", condition, p.param(ir.FaultSlot), fault, p.param(ir.ItemIndex))
	if p.round == nil {
		p.line("return KG_NO_FAULT;\n}")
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
	if p.param(ir.FaultSlot) == "" {
		p.line("{ const kg_fault fault = %s; if (fault.code) return fault; }", call)
		return
	}
	p.line("{\nconst kg_fault fault = %s;", call)
	p.failIf("fault.code", "fault")
	p.line("}")
}

// param names the function's parameter in a role, if it has one.
func (p *Printer) param(role ir.Role) string {
	if i := slices.IndexFunc(p.fn.Params, func(v *ir.Var) bool { return v.Role == role }); i >= 0 {
		return p.names.Of(p.fn.Params[i])
	}
	return ""
}

func (p *Printer) barrier() {
	p.line("kg_meet();")
	p.met()
}

func (p *Printer) met() {
	if name := p.names.Of(latest{}); name != "" { // other threads may have made calls
		p.line("%s = (kg_latest)1;", name)
	}
}

func (p *Printer) across(s *ir.Across) {
	helper := fmt.Sprint("kg_across_", p.Merger(s.Merge, s.Value.Of).Suffix())
	p.line("%s = %s(%[1]s, %[3]s);", p.names.Of(s.Value), helper, p.names.Of(s.Slots))
	p.met()
}
