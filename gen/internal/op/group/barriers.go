package group

import (
	"maps"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A toucher says which thread makes an access.
type toucher uint8

const (
	anyThread   toucher = iota
	firstThread         // for the whole team
	owner               // that of the round whose number is the first index
)

// A hazard is a kind of access. All per-item buffers count as one memory, nil, since an output may lie over an input.
type hazard struct {
	memory *ir.Var
	by     toucher
	writes bool
}

type hazards map[hazard]bool

func (h hazards) with(other hazards) hazards {
	union := hazards{}
	maps.Copy(union, h)
	maps.Copy(union, other)
	return union
}

// clash reports whether some later accesses must wait for these.
func (h hazards) clash(later hazards) bool {
	for next := range later {
		for _, by := range []toucher{anyThread, firstThread, owner} {
			if (by == anyThread || by != next.by) && (h[hazard{next.memory, by, true}] || next.writes && h[hazard{next.memory, by, false}]) {
				return true
			}
		}
	}
	return false
}

// An exit is the state in which control leaves some statements.
type exit struct {
	pending hazards // since the last barrier among them
	open    bool    // whether it may have passed none
}

func (e exit) or(other exit) exit { return exit{e.pending.with(other.pending), e.open || other.open} }

// then is the state after later statements, which have an exit of their own.
func (e exit) then(later exit) exit {
	if later.open {
		return exit{e.pending.with(later.pending), e.open}
	}
	return later
}

// A jump leads past a statement, or to a loop's next iteration.
type jump struct {
	label *ir.Label
	again bool
}

// A summary is all that the code around some statements needs to know of them.
type summary struct {
	first hazards // the accesses that may come before any barrier
	end   exit
	jumps map[jump]exit
}

func (s *summary) land(at jump) {
	if e, ok := s.jumps[at]; ok {
		s.end = s.end.or(e)
		delete(s.jumps, at)
	}
}

// A fencer puts a barrier before each statement that may touch what another thread has touched since the last, where either writes.
type fencer struct {
	*spreader
	args []spec.Arg
}

// sequence takes the accesses of the condition that leads to the statements.
func (f fencer) sequence(stmts []ir.Stmt, condition hazards) (fenced []ir.Stmt, all summary) {
	all = summary{condition.with(nil), exit{condition, true}, map[jump]exit{}}
	for _, stmt := range stmts {
		stmt, own := f.stmt(stmt)
		if all.end.pending.clash(own.first) {
			fenced, all.end = append(fenced, &ir.Barrier{}), exit{}
		}
		if all.end.open {
			maps.Copy(all.first, own.first)
		}
		for to, e := range own.jumps {
			all.jumps[to] = all.jumps[to].or(all.end.then(e))
		}
		fenced, all.end = append(fenced, stmt), all.end.then(own.end)
	}
	return fenced, all
}

func (f fencer) stmt(stmt ir.Stmt) (ir.Stmt, summary) {
	plain := func(h hazards) (ir.Stmt, summary) { return stmt, summary{first: h, end: exit{h, true}} }
	switch s := stmt.(type) {
	case *ir.Across:
		return s, summary{} // a barrier itself
	case *ir.Break:
		return s, summary{jumps: map[jump]exit{{label: s.Label}: {open: true}}}
	case *ir.Continue:
		return s, summary{jumps: map[jump]exit{{s.Label, true}: {open: true}}}
	case *ir.If:
		if s.Cond == f.isFirst {
			return plain(f.within(s.Then, func(access) toucher { return firstThread }))
		}
		return f.branch(s)
	case *ir.Block:
		body, all := f.sequence(s.Body, nil)
		all.land(jump{label: s.Label})
		return &ir.Block{Label: s.Label, Body: body}, all
	case *ir.Loop:
		if s.Rounds == nil {
			return f.loop(*s)
		}
		known := slopesIn(s)
		return plain(f.within(s.Body, func(a access) toucher {
			if indexes := a.indexes(); indexes != nil && known.of(indexes[0]) == counter && a.Memory.Role == ir.Grouped {
				return owner
			}
			return anyThread
		}))
	}
	return plain(f.within([]ir.Stmt{stmt}, func(access) toucher { return anyThread }))
}

func (f fencer) branch(s *ir.If) (ir.Stmt, summary) {
	_, condition := f.stmt(&ir.Declare{Value: s.Cond})
	then, all := f.sequence(s.Then, condition.first)
	otherwise, other := f.sequence(s.Else, condition.first)
	all.first, all.end = all.first.with(other.first), all.end.or(other.end)
	for to, e := range other.jumps {
		all.jumps[to] = all.jumps[to].or(e)
	}
	return &ir.If{Cond: s.Cond, Then: then, Else: otherwise}, all
}

func (f fencer) loop(loop ir.Loop) (ir.Stmt, summary) {
	var all summary
	loop.Body, all = f.sequence(loop.Body, nil)
	all.land(jump{loop.Label, true})
	start := exit{all.end.pending, true} // of an iteration, which may be the first
	if all.end.pending.clash(all.first) {
		loop.Body, all.first = append([]ir.Stmt{&ir.Barrier{}}, loop.Body...), nil
		start = exit{}
	}
	for to, e := range all.jumps {
		all.jumps[to] = start.then(e)
	}
	all.end.open = true // as there may be no iteration
	all.land(jump{label: loop.Label})
	return &loop, all
}

// within lists the accesses that other threads could see or disturb.
func (f fencer) within(stmts []ir.Stmt, by func(access) toucher) hazards {
	found := hazards{}
	ir.Walk(stmts, func(s ir.Stmt) {
		for _, a := range accessesOf(s) {
			switch memory := a.Memory; {
			case memory.Role == ir.Grouped && f.isOwned(memory):
			case memory.Role == ir.Grouped || memory.Written && !f.args[memory.Slot].PerItem() && f.args[memory.Slot].Mode != spec.Accum:
				found[hazard{memory, by(a), a.writes}] = true
			case f.args[memory.Slot].PerItem() && a.writes:
				found[hazard{nil, owner, true}] = true // no two outputs overlap
			case f.args[memory.Slot].PerItem():
				found[hazard{nil, anyThread, false}] = true
			}
		}
	})
	return found
}
