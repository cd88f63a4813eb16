package lower

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// split cuts the body at its collective calls. No stage keeps anything for the
// next: each works out again what it needs, and compilers merge the repeats
// where the values are still at hand.
func (l *lowerer) split(stmts, writeBack, writeResults []ir.Stmt) *ir.Program {
	if l.Flow.Calls == flow.Threads && !ir.Any(stmts, isOverThreads) {
		l.refuse(l.Body.Body, "the body has no loop such as for t := range threads(n); use %s", l.plainOp())
	}
	if l.Flow.Calls&^flow.Threads == 0 || l.Flow.Optional && len(l.calls) == 0 && len(l.sharedOutputs()) == 0 {
		setup, stmts := l.hoist(stmts)
		return &ir.Program{Setup: setup, Item: ir.NewStage("item", l.finished(stmts, writeBack))}
	}
	steps := l.analyse(stmts)
	if len(l.errs) > 0 {
		return nil
	}
	if l.Flow.Allows(flow.Attention) {
		return l.splitAttention(steps)
	}
	if l.Flow.Allows(flow.Products) {
		return l.splitProduct(steps)
	}
	if l.Flow.Calls == flow.Order {
		return l.splitOrder(steps, writeBack)
	}
	s := l.newSplitter(steps)
	for level := range len(s.callsAt) {
		s.addLevel(level)
	}
	if len(s.program.Levels) == 0 && l.ordering == nil && !l.Kernel.IsRagged() {
		l.refuse(l.Body.Body, "the body has no collective call, such as sum or cumsum; use %s", l.plainOp())
	}
	all := len(s.program.Levels)
	shareIsAll := !l.Flow.SeesTotals && !l.Flow.Allows(flow.Scans) // of an item's work
	for level, lv := range s.program.Levels {
		share := &ir.Var{Name: "share", Of: lv.State, Role: ir.Share, Slot: level, Written: true}
		if shareIsAll {
			body := s.slice(level, share, l.ownOutputs(), anyStep)
			lv.Share = ir.NewStage("share", l.finished(body, writeBack))
		} else {
			lv.Share = ir.NewStage(fmt.Sprint("share", level), l.finished(l.withoutEffects(s.slice(level, share, map[*ir.Var]bool{}, anyStep)), nil))
		}
	}
	if !shareIsAll {
		idle := len(l.ownOutputs()) == 0 && !slices.ContainsFunc(steps, isUnchecked) // the shares have made all checks
		allowed := func(st *step) bool { return !st.total && !idle }
		s.program.Item = ir.NewStage("item", l.finished(s.addOrder(all, s.slice(all, nil, l.ownOutputs(), allowed), allowed), writeBack))
	}
	if slices.ContainsFunc(l.Kernel.Args, l.Flow.IsSharedOutput) {
		s.totals = true
		body := s.slice(all, nil, l.sharedOutputs(), func(st *step) bool { return !st.varies })
		s.program.Result = ir.NewStage("result", l.finished(body, writeResults))
	}
	s.refuseLostFaults()
	return s.program
}

// plainOp names the operation to suggest for a body that makes no collective call.
func (l *lowerer) plainOp() flow.Ops {
	plain := l.Ops.That(func(f flow.Flow) bool { return f.Calls == 0 })
	return plain[:min(1, len(plain))]
}

// refuseLostFaults finds a check that no stage can make.
func (s *splitter) refuseLostFaults() {
	for _, st := range s.steps {
		if isUnchecked(st) && st.line != nil {
			s.errs.Addf(st.line.Pos, "this may fault, and needs a total that only results can see, but no result comes of it; use a second kernel")
			return
		}
	}
}

func isUnchecked(st *step) bool { return !st.placed && ir.MayFault([]ir.Stmt{st.stmt}) }

func anyStep(*step) bool { return true }

// finished appends the write-back, which a return must not skip.
func (l *lowerer) finished(stmts, writeBack []ir.Stmt) []ir.Stmt {
	if l.exit == nil {
		return stmts
	}
	return l.capture(func() {
		l.emitExitBlock(stmts)
		if !ir.Terminates(l.out) {
			l.out = append(l.out, writeBack...)
		}
	})
}

// sharedOutputs are the variables of the outputs that the combined items write together.
func (l *lowerer) sharedOutputs() map[*ir.Var]bool { return l.outputs(true) }

// ownOutputs are those of the outputs that each item writes by itself.
func (l *lowerer) ownOutputs() map[*ir.Var]bool { return l.outputs(false) }

func (l *lowerer) outputs(shared bool) map[*ir.Var]bool {
	vars := map[*ir.Var]bool{}
	for object, arg := range l.args {
		if v := l.values[object]; arg.Writes() && l.Flow.IsSharedOutput(arg) == shared {
			if v.expr != nil {
				vars[ir.Root(v.expr)] = true
			}
			for _, r := range v.runs {
				vars[r.memory] = true
			}
		}
	}
	return vars
}

// A splitter builds a program from the steps of a body.
type splitter struct {
	*lowerer
	steps   []*step
	program *ir.Program
	params  map[combinedKey]*ir.Var
	callsAt map[int][]*collective // for each level, the calls that have a part of their own in its state
	totals  bool                  // whether a scan stands for its total
}

func (l *lowerer) newSplitter(steps []*step) *splitter {
	callsAt := map[int][]*collective{}
	for _, c := range l.calls {
		if c.same == nil {
			callsAt[c.level] = append(callsAt[c.level], c)
		}
	}
	return &splitter{lowerer: l, steps: steps, program: &ir.Program{}, params: map[combinedKey]*ir.Var{}, callsAt: callsAt}
}

// beforeLevels is the level to slice at for code that no collective call has a part in.
const beforeLevels = -1

// addSources adds to some variables all that they are worked out from.
func (s *splitter) addSources(level int, vars map[*ir.Var]bool) {
	s.slice(level, nil, vars, func(st *step) bool { return intersects(st.writes, vars) })
}

// slice returns the statements that can run once the levels below the given
// one are combined, as far as they fill share or the wanted variables, or may
// fault. It adds to wanted what those statements use.
func (s *splitter) slice(level int, share *ir.Var, wanted map[*ir.Var]bool, allowed func(*step) bool) []ir.Stmt {
	var kept []ir.Stmt
	for i, st := range slices.Backward(s.steps) {
		stmt := st.stmt
		switch c := st.call; {
		case c != nil && c.level == level && share != nil && c.same == nil:
			stmt = &ir.Assign{To: s.part(share, c), Value: c.operands[0]}
		case level != beforeLevels && st.level > level:
			stmt = bare(stmt, wanted)
		case c != nil && wanted[c.result.Var] && level != beforeLevels:
			stmt = &ir.Declare{Var: c.result.Var, Value: s.combined(c)}
		case c != nil:
			continue
		case !s.isNeeded(i, wanted, allowed):
			stmt = bare(stmt, wanted)
		}
		if stmt == nil {
			continue
		}
		st.placed = st.placed || stmt == st.stmt
		maps.Copy(wanted, ir.Mentions([]ir.Stmt{stmt}))
		kept = append(kept, stmt)
		if st.line != nil {
			kept = append(kept, st.line)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (s *splitter) isNeeded(i int, wanted map[*ir.Var]bool, allowed func(*step) bool) bool {
	st := s.steps[i]
	if declare, ok := st.stmt.(*ir.Declare); ok && declare.Value == nil {
		return wanted[declare.Var]
	}
	// What items do with a scan's value must not fault on its total, which none of them need have seen.
	guards := st.guards && (st.leaves || !s.totals || !st.running || wanted[st.checked()])
	return allowed(st) && (guards || intersects(st.writes, wanted))
}

// bare is what stays of a statement that a stage leaves out: the declaration of a
// wanted variable, whose value a later statement replaces.
func bare(stmt ir.Stmt, wanted map[*ir.Var]bool) ir.Stmt {
	if declare, ok := stmt.(*ir.Declare); ok && wanted[declare.Var] {
		return &ir.Declare{Var: declare.Var}
	}
	return nil
}

func intersects(a, b map[*ir.Var]bool) bool {
	for v := range a {
		if b[v] {
			return true
		}
	}
	return false
}
