package group

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A spreader turns a body into what each thread of a team runs, but for barriers and addresses.
//
// All threads run what stands outside loops over threads, and so agree on every variable and branch there.
// Only the first of them writes memory there.
type spreader struct {
	*placement
	lane, fault, slots *ir.Var
	isFirst            ir.Expr // the condition of each statement that one thread runs for all
}

func newSpreader(p *placement) *spreader {
	lane := &ir.Var{Name: "lane", Of: ir.Uint32, Role: ir.Lane}
	return &spreader{
		placement: p, lane: lane,
		fault:   ir.NewFaultSlot(),
		slots:   p.newMemory("partials", ir.Uint64, ir.Extent{Formula: teamSlots}),
		isFirst: &ir.Binary{Op: token.EQL, X: lane, Y: ir.Zero(lane.Of)},
	}
}

func (s *spreader) alone(stmts ...ir.Stmt) ir.Stmt { return &ir.If{Cond: s.isFirst, Then: stmts} }

func (s *spreader) stmts(list []ir.Stmt) (spread []ir.Stmt) {
	for _, stmt := range list {
		spread = append(spread, s.stmt(stmt)...)
	}
	return spread
}

func (s *spreader) stmt(stmt ir.Stmt) []ir.Stmt {
	if onlyWritesMemory(stmt) {
		return []ir.Stmt{s.alone(stmt)}
	}
	switch stmt := stmt.(type) {
	case *ir.Allot:
		if stmt.Zeroed && !s.isOwned(stmt.Memory) {
			return zeroing(stmt.Memory)
		}
	case *ir.Atomic:
		if stmt.Result == nil {
			return []ir.Stmt{s.alone(stmt)}
		}
		call, cell := *stmt, s.cellFor(stmt.Result)
		call.Result = &ir.Var{Name: "own", Of: stmt.Result.Of}
		return []ir.Stmt{s.alone(&call, &ir.Assign{To: cell, Value: call.Result}), &ir.Declare{Var: stmt.Result, Value: cell}}
	case *ir.If:
		return []ir.Stmt{&ir.If{Cond: stmt.Cond, Then: s.stmts(stmt.Then), Else: s.stmts(stmt.Else)}}
	case *ir.Block:
		return []ir.Stmt{&ir.Block{Label: stmt.Label, Body: s.stmts(stmt.Body)}}
	case *ir.Loop:
		if stmt.Rounds != nil {
			return s.rounds(stmt)
		}
		before, loop := withPlainHead(*stmt)
		loop.Body = s.stmts(loop.Body)
		return append(before, loop)
	}
	return []ir.Stmt{stmt}
}

// onlyWritesMemory reports whether a statement writes some, and leaves nothing else that the other threads need.
func onlyWritesMemory(stmt ir.Stmt) (writes bool) {
	one, declared := []ir.Stmt{stmt}, map[*ir.Var]bool{}
	ir.Walk(ir.Inner(stmt), func(s ir.Stmt) {
		switch s.(type) {
		case *ir.Declare, *ir.Invoke, *ir.Atomic:
			for v := range ir.Writes([]ir.Stmt{s}) {
				declared[v] = true
			}
		}
	})
	for v := range ir.Writes(one) {
		if writes = writes || v.Memory; !v.Memory && !declared[v] {
			return false
		}
	}
	return writes && !ir.MayLeave(stmt) && !ir.MayFault(one) && !ir.Any(one, func(s ir.Stmt) bool {
		_, allots := s.(*ir.Allot)
		return allots || ir.RoundsOf(s) != nil
	})
}

// withPlainHead moves a loop's clauses out of its head if they touch memory, since no barrier can stand there.
func withPlainHead(loop ir.Loop) (before []ir.Stmt, _ *ir.Loop) {
	if loop.Init != nil && accessesOf(loop.Init) != nil {
		before, loop.Init = []ir.Stmt{loop.Init}, nil
	}
	if loop.Post != nil && accessesOf(loop.Post) != nil {
		next := &ir.Label{Name: "next", Broken: true}
		body := ir.Rewrite(loop.Body, func(s ir.Stmt) ir.Stmt {
			if jump, ok := s.(*ir.Continue); ok && jump.Label == loop.Label {
				return &ir.Break{Label: next}
			}
			return s
		}, func(post *ir.Assign) *ir.Assign { return post })
		loop.Body, loop.Post = []ir.Stmt{&ir.Block{Label: next, Body: body}, loop.Post}, nil
	}
	if accessesOf(&loop) != nil {
		loop.Label.Broken = true
		test := &ir.If{Cond: &ir.Unary{Op: token.NOT, X: loop.Cond}, Then: []ir.Stmt{&ir.Break{Label: loop.Label}}}
		loop.Body, loop.Cond = append([]ir.Stmt{test}, loop.Body...), nil
	}
	return before, &loop
}

// cellFor is memory through which threads pass the value of a variable to each other.
func (s *spreader) cellFor(v *ir.Var) *ir.Element {
	if s.cells[v] == nil {
		s.cells[v] = s.newMemory(v.Name+"_cell", v.Of)
	}
	return &ir.Element{Memory: s.cells[v], At: &ir.Path{}}
}

// rounds gives each thread its own part of each reduction, and puts the variables that rounds assign to in memory meanwhile.
func (s *spreader) rounds(original *ir.Loop) []ir.Stmt {
	loop, rounds := *original, *original.Rounds
	loop.Rounds = &rounds
	var before, after []ir.Stmt
	standIns := map[string]ir.Expr{}
	if ir.MayFault(loop.Body) {
		rounds.Failed = &ir.Var{Name: "failed", Of: ir.Bool}
		before = []ir.Stmt{&ir.Declare{Var: rounds.Failed}}
		after = []ir.Stmt{&ir.Across{Value: rounds.Failed, Merge: ir.Or, Slots: s.slots}, &ir.If{Cond: rounds.Failed, Then: []ir.Stmt{&ir.Return{}}}}
	}
	for _, r := range rounds.Reductions {
		part := &ir.Var{Name: ir.Root(r.Place).Name + "_part", Of: r.Place.Type()}
		standIns[ir.FieldKey(r.Place)], before = part, append(before, &ir.Declare{Var: part, Value: r.Identity()})
		after = append(after, &ir.Across{Value: part, Merge: r.Merge, Slots: s.slots})
		after = append(after, s.stmt(&ir.Assign{To: r.Place, Value: r.Merge.Join(r.Place, part)})...)
	}
	var stores []ir.Stmt
	for _, v := range rounds.Shared {
		if !v.Memory {
			cell := s.cellFor(v)
			standIns[ir.FieldKey(v)], stores = cell, append(stores, &ir.Assign{To: cell, Value: v})
			after = append(after, &ir.Assign{To: v, Value: cell})
		}
	}
	if stores != nil {
		before = append(before, s.alone(stores...))
	}
	loop.Body = ir.Substitute(loop.Body, func(e ir.Expr) ir.Expr {
		if standIn := standIns[ir.FieldKey(e)]; standIn != nil {
			return standIn
		}
		return e
	})
	return slices.Concat(before, []ir.Stmt{&loop}, after)
}

// eachElement is a loop over threads with a round for each element of some memory.
func eachElement(memory *ir.Var, do func(at *ir.Path) ir.Stmt) *ir.Loop {
	count, i, at := ir.Extent{Formula: elements(memory.Dims)}, &ir.Var{Name: "i", Of: ir.Int}, &ir.Path{}
	if memory.Dims != nil {
		at.Indexes = ir.Unravel(i, memory.Dims)
	}
	loop := ir.CountTo(i, count.Expr())
	loop.Rounds, loop.Body = &ir.Rounds{Count: count, Copies: true}, []ir.Stmt{do(at)}
	return loop
}

func zeroing(memory *ir.Var) []ir.Stmt {
	zero := &ir.Var{Name: "zero", Of: memory.Of}
	return []ir.Stmt{&ir.Declare{Var: zero}, eachElement(memory, func(at *ir.Path) ir.Stmt {
		return &ir.Assign{To: &ir.Element{Memory: memory, At: at}, Value: zero}
	})}
}

// withStaging makes the body read a copy of each input that it would not read coalesced, or would read again and again.
func (p *placement) withStaging(variant *plan.Variant) []ir.Stmt {
	item := variant.Program.Item
	var copying []ir.Stmt
	copies := map[ir.Expr]*ir.Var{}
	for _, v := range item.Params {
		u, isInput := p.uses[v], v.Role == ir.Argument && v.Dims != nil && !v.Written
		if isInput && (u.scattered || u.repeated) && isAtMost(variant, elements(v.Dims).Mul(v.Of.Computed().Size()), tuning.stagedBytes) {
			staged := p.newMemory(v.Name+"_staged", v.Of.Computed(), v.Dims...)
			copies[v] = staged
			copying = append(copying, &ir.Allot{Memory: staged}, eachElement(staged, func(at *ir.Path) ir.Stmt {
				return &ir.Assign{To: &ir.Element{Memory: staged, At: at}, Value: &ir.Element{Memory: v, At: at}}
			}))
		}
	}
	return append(copying, ir.Substitute(item.Body, func(e ir.Expr) ir.Expr {
		if staged := copies[e]; staged != nil {
			return staged
		}
		return e
	})...)
}
