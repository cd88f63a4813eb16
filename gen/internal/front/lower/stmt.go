package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A target is a statement that break or continue can name.
type target struct {
	name   string
	broken *ir.Label
	next   func() ir.Stmt // what continue becomes; nil for a switch
}

func (l *lowerer) stmts(list []ast.Stmt) {
	for _, s := range list {
		if ir.Terminates(l.out) || l.statements > maxStatements || l.host.isFunc && l.host.needsBody {
			return
		}
		l.attempt(func() {
			if check.IsInSpec(s) {
				l.emit(&ir.Line{Pos: l.Pos(s)})
			}
			l.stmt(s, "")
		})
	}
}

func (l *lowerer) block(list []ast.Stmt) []ir.Stmt { return l.capture(func() { l.stmts(list) }) }

func (l *lowerer) stmt(s ast.Stmt, label string) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.LabeledStmt:
		l.stmt(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		outer := len(l.inUse)
		l.emit(&ir.Block{Body: l.block(s.List)})
		l.inUse, l.spare = l.inUse[:outer], append(l.spare, l.inUse[outer:]...)
	case *ast.DeclStmt:
		l.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		l.assignStmt(s)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		l.sequence(s.X)
		l.update(s.X, op, s, func() ir.Expr { return l.one(l.typeOf(s.X), s) })
	case *ast.ExprStmt:
		l.callStmt(ast.Unparen(s.X).(*ast.CallExpr))
	case *ast.IfStmt:
		l.ifStmt(s)
	case *ast.SwitchStmt:
		l.switchStmt(s, label)
	case *ast.ForStmt:
		l.forStmt(s, label)
	case *ast.RangeStmt:
		l.rangeStmt(s, label)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.ReturnStmt:
		l.returnStmt(s)
	default:
		l.refuse(s, "this statement is not supported")
	}
}

func (l *lowerer) one(t *ir.Type, at ast.Node) ir.Expr {
	if t.IsComplex() {
		return l.complexOf(ir.Integer(partOf(t), 1), ir.Zero(partOf(t)), at).expr
	}
	return ir.Integer(t, 1)
}

var hiddenChecks = map[string]launch.Cause{"_zeroDivisor": launch.ZeroDivisor, "_overflow": launch.Overflow}

func (l *lowerer) callStmt(call *ast.CallExpr) {
	l.sequence(l.withReceiver(call)...)
	switch name := l.Builtin(call); {
	case name == "panic":
		l.panicStmt(call)
	case name == "println":
		l.printlnStmt(call)
	case name == "order":
		l.order(call)
	case isAtomic(name):
		l.atomic(call, true)
	case hiddenChecks[name] != 0:
		if !l.NoChecks {
			l.check(&ir.Check{Bad: l.scalar(call.Args[0]), Cause: hiddenChecks[name]}, call)
		}
	case check.IsInSpec(call) && (name != "" || !worksInPlace(l.calleeOf(call.Fun).function.Signature())):
		l.refuse(call, "a call cannot stand alone; assign its result")
	default:
		l.call(call)
	}
}

func (l *lowerer) ifStmt(s *ast.IfStmt) {
	l.stmt(s.Init, "")
	branch := &ir.If{Cond: l.scalar(s.Cond)}
	if ir.IsUnlikely(branch) {
		branch.Then = l.unlikelyBlock(s.Body.List)
	} else {
		branch.Then = l.block(s.Body.List)
	}
	switch otherwise := s.Else.(type) {
	case *ast.BlockStmt:
		branch.Else = l.block(otherwise.List)
	case *ast.IfStmt:
		branch.Else = l.capture(func() { l.ifStmt(otherwise) })
	}
	// The branch that a constant rules out may use float64, which the device need not have.
	if known, ok := branch.Cond.(*ir.Const); !ok {
		l.emit(branch)
	} else if constant.BoolVal(known.Value) {
		l.out = append(l.out, branch.Then...)
	} else {
		l.out = append(l.out, branch.Else...)
	}
}

// switchStmt makes a chain of ifs, in a block if anything breaks out of it.
func (l *lowerer) switchStmt(s *ast.SwitchStmt, label string) {
	l.stmt(s.Init, "")
	matches := l.scalar
	if s.Tag != nil {
		tag := l.snapshot("tag", l.value(s.Tag))
		matches = func(e ast.Expr) ir.Expr { return l.equal(tag, l.value(e)) }
	}
	var cases []*ast.CaseClause
	var otherwise []ast.Stmt
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil {
			otherwise = clause.Body
		} else {
			cases = append(cases, clause)
		}
	}
	var chain func(cases []*ast.CaseClause)
	chain = func(cases []*ast.CaseClause) {
		if len(cases) == 0 {
			l.stmts(otherwise)
			return
		}
		cond := l.anyOf(cases[0].List, matches)
		l.emit(&ir.If{Cond: cond, Then: l.block(cases[0].Body), Else: l.capture(func() { chain(cases[1:]) })})
	}
	end := &ir.Label{Name: "end_switch"}
	l.emitBlock(end, l.within(target{name: label, broken: end}, func() { chain(cases) }))
}

// longestChain is the most operands of a list that are joined one after the other.
// Halving a longer list keeps its expression shallow.
const longestChain = 16

func (l *lowerer) anyOf(list []ast.Expr, matches func(ast.Expr) ir.Expr) ir.Expr {
	if len(list) == 1 {
		return matches(list[0])
	}
	cut := len(list) - 1
	if len(list) > longestChain {
		cut = len(list) / 2
	}
	return l.logical(token.LOR, l.anyOf(list[:cut], matches), func() ir.Expr { return l.anyOf(list[cut:], matches) })
}

// emitBlock leaves out a block that nothing breaks from. Printers keep names
// apart, so it is not needed as a scope.
func (l *lowerer) emitBlock(label *ir.Label, body []ir.Stmt) {
	if label.Broken {
		l.emit(&ir.Block{Label: label, Body: body})
	} else {
		l.out = append(l.out, body...)
	}
}

func (l *lowerer) within(t target, step func()) []ir.Stmt {
	frame, outer := l.frame, l.targets
	frame.targets = append(slices.Clip(outer), t)
	defer func() { frame.targets = outer }()
	return l.capture(step)
}

func breakFrom(label *ir.Label) ir.Stmt {
	label.Broken = true
	return &ir.Break{Label: label}
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	for _, t := range slices.Backward(l.targets) {
		named := s.Label == nil || s.Label.Name == t.name
		switch {
		case named && s.Tok == token.CONTINUE && t.next != nil:
			l.emit(t.next())
			return
		case l.round != nil && t.broken == l.round.loop.Label:
			l.refuse(s, leavesRounds, s.Tok)
		case named && s.Tok == token.BREAK:
			l.emit(breakFrom(t.broken))
			return
		}
	}
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	if l.round != nil && l.round.frame == l.frame {
		l.refuse(s, leavesRounds, token.RETURN)
	}
	l.returned = l.returned || l.caller == nil
	values := l.results
	if len(s.Results) > 0 {
		values = l.valueList(s.Results)
	}
	if l.exit == nil {
		l.emit(&ir.Return{Values: l.loadAll(values)})
		return
	}
	if len(s.Results) > 0 {
		l.storeAll(l.results, values)
	}
	l.emit(breakFrom(l.exit))
}

// valueList lowers a list of expressions, or one call with several results.
func (l *lowerer) valueList(list []ast.Expr) []value {
	if len(list) > 1 {
		l.sequence(list...)
	}
	if len(list) == 1 {
		if _, several := l.Info.TypeOf(list[0]).(*types.Tuple); several {
			return l.call(ast.Unparen(list[0]).(*ast.CallExpr))
		}
	}
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = l.value(e)
	}
	return values
}
