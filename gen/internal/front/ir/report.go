package ir

import "slices"

// ReportingAtOnce returns the program with an Item that stores a fault where it finds it. Passing it on
// would double the instructions of a short body that scatters.
func (p *Program) ReportingAtOnce() *Program {
	if p.Item == nil || !p.Item.Faults {
		return p
	}
	with, item := *p, *p.Item
	with.Item, item.Params = &item, append(slices.Clone(item.Params), NewFaultSlot())
	if !slices.ContainsFunc(item.Params, func(v *Var) bool { return v.Role == ItemIndex }) {
		item.Params = append(item.Params, &Var{Name: "item", Of: Int, Role: ItemIndex})
	}
	return &with
}

// NewFaultSlot returns a parameter in that role.
func NewFaultSlot() *Var {
	return &Var{Name: "slot", Of: Uint32, Role: FaultSlot, Memory: true, Written: true}
}
