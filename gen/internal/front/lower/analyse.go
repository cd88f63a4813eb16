package lower

import (
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A step is one of the body's outermost statements, with what it depends on.
type step struct {
	stmt   ir.Stmt
	line   *ir.Line
	call   *collective // if the statement stands for one
	writes map[*ir.Var]bool
	guards bool // whether it may fault or return, and so keep later steps from running
	leaves bool // whether it may return
	placed bool // whether a stage has it
	dependence
}

// checked is the variable that the step tests, if it is a check.
func (st *step) checked() *ir.Var {
	check, ok := st.stmt.(*ir.Check)
	if !ok {
		return nil
	}
	v, _ := check.Operand.(*ir.Var)
	return v
}

// A dependence says what a value was worked out from.
type dependence struct {
	level    int  // how many levels must be combined first
	varies   bool // whether it differs between the items that are combined
	total    bool // whether it comes from a reduction, which in one pass no item can see
	running  bool // whether it comes from a scan, which gives each item a value, and the results another
	constant bool // whether it comes from constants alone
}

func (d dependence) with(other dependence) dependence {
	return dependence{max(d.level, other.level), d.varies || other.varies, d.total || other.total, d.running || other.running, d.constant && other.constant}
}

func (l *lowerer) parameterDependence(v *ir.Var) dependence {
	switch v.Role {
	case ir.Local, ir.Scratch:
		return dependence{constant: v.Role == ir.Local}
	case ir.Entries:
		return dependence{}
	case ir.Coord:
		return dependence{varies: (l.Flow.Along != flow.Row || v.Slot > 0) && (l.Flow.Along != flow.Column || v.Slot == 0)}
	case ir.Argument:
		arg := l.Kernel.Args[v.Slot]
		if l.Flow.Along == flow.Row && arg.Mode != spec.Lookup && !arg.Contended() {
			return dependence{varies: arg.Dims != nil}
		}
		return dependence{varies: arg.PerItem() || arg.Mode == spec.Window || arg.Contended()}
	}
	return dependence{varies: true}
}

// analyse follows each value back to the arguments and collective calls that
// it comes from, and refuses what the operation cannot work out in that order.
func (l *lowerer) analyse(stmts []ir.Stmt) []*step {
	known := map[*ir.Var]dependence{}
	of := func(exprs []ir.Expr, stmts ...ir.Stmt) dependence {
		d := dependence{constant: !ir.MayFault(stmts)}
		for v := range ir.Mentions(append(stmts, &ir.Return{Values: exprs})) {
			if _, ok := known[v]; !ok {
				known[v] = l.parameterDependence(v)
			}
			d = d.with(known[v])
		}
		return d
	}
	var steps []*step
	var line *ir.Line
	calls, shared, own := map[ir.Stmt]*collective{}, l.sharedOutputs(), l.ownOutputs()
	for _, c := range l.calls {
		calls[c.result] = c
	}
	afterReturn := dependence{constant: true}
	for _, stmt := range stmts {
		if marker, ok := stmt.(*ir.Line); ok {
			line = marker
			continue
		}
		one := []ir.Stmt{stmt}
		st := &step{stmt: stmt, line: line, writes: ir.Writes(one), guards: ir.MayFault(one), dependence: of(nil, stmt).with(afterReturn)}
		if value := replacement(stmt); value != nil {
			st.dependence = of(nil, &ir.Return{Values: []ir.Expr{value}}).with(afterReturn)
		}
		if l.returns(stmt) {
			st.guards, st.leaves, afterReturn = true, true, st.dependence
		}
		if st.call = calls[stmt]; st.call != nil {
			st.dependence = l.callDependence(st.call, of(st.call.operands), of([]ir.Expr{st.call.identity}))
		}
		for v := range st.writes {
			if !l.isEffectTarget(v) {
				known[v] = st.dependence
			}
		}
		if v := st.checked(); v != nil {
			known[v] = known[v].with(dependence{}) // what comes of it may fault, and so is no constant
		}
		if line != nil {
			l.refuseMisplaced(st, shared, own)
		}
		steps = append(steps, st)
	}
	l.refuseRepeatedAtomics(steps, own)
	return steps
}

// replacement is the new value, if a statement leaves nothing of a local variable's old one.
func replacement(stmt ir.Stmt) ir.Expr {
	if assign, ok := stmt.(*ir.Assign); ok {
		if v, whole := assign.To.(*ir.Var); whole && v.Role == ir.Local {
			return assign.Value
		}
	}
	return nil
}

// returns reports whether a statement may leave the current frame.
func (l *lowerer) returns(stmt ir.Stmt) bool {
	return ir.Any([]ir.Stmt{stmt}, func(s ir.Stmt) bool {
		_, isReturn := s.(*ir.Return)
		jump, isBreak := s.(*ir.Break)
		return isReturn || isBreak && jump.Label == l.exit
	})
}

func (l *lowerer) callDependence(c *collective, operand, identity dependence) dependence {
	if !identity.constant {
		l.errs.Addf(l.Pos(c.node), "the identity of %s must be worked out from constants alone", c.name)
	}
	if operand.level > 0 && !l.Flow.ManyPasses {
		l.errs.Addf(l.Pos(c.node), "the operand of %s needs the result of another such call, but op: %s makes one pass; use two kernels", c.name, l.Kernel.Op.Text)
	}
	if c.level = operand.level; c.level == maxLevels {
		l.errs.Addf(l.Pos(c.node), "more than %d calls each need the result of the one before; split the kernel", maxLevels)
	}
	return dependence{level: c.level + 1, running: c.isScan(), total: !c.isScan() && !l.Flow.SeesTotals}
}

func (l *lowerer) refuseMisplaced(st *step, shared, own map[*ir.Var]bool) {
	written := slices.SortedFunc(maps.Keys(st.writes), func(a, b *ir.Var) int { return a.Slot - b.Slot })
	for _, v := range written {
		switch {
		case shared[v] && st.varies && intersects(st.writes, own):
			l.errs.Addf(st.line.Pos, "%s has one value for all the items that are combined, but this statement also sets an item's own output; split it in two", v.Name)
		case shared[v] && st.varies:
			l.errs.Addf(st.line.Pos, "%s has one value for all the items that are combined, but this differs between them; combine it, as with sum", v.Name)
		case l.isEffectTarget(v) && st.total && v.Name == logName:
			l.errs.Addf(st.line.Pos, "each item prints by itself, and cannot see a total in the same pass; print that from Go")
		case l.isEffectTarget(v) && st.total:
			l.errs.Addf(st.line.Pos, "each item writes to %s by itself, and cannot see a total in the same pass; use a second kernel", v.Name)
		case own[v] && st.total:
			others := l.Ops.That(func(f flow.Flow) bool { return f.SeesTotals && f.Allows(flow.Reductions) })
			l.errs.Addf(st.line.Pos, "%s belongs to one item, which cannot see a total in the same pass; use a second kernel, or %s", v.Name, others)
		}
	}
}
