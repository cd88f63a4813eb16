package twin

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

var causes = map[launch.Cause]string{
	launch.BadIndex: "BadIndex", launch.ZeroDivisor: "ZeroDivisor", launch.NegativeShift: "NegativeShift", launch.Overflow: "Overflow",
	launch.BadUnsignedIndex: "BadUnsignedIndex",
}

// stmts prints the inside of a pair of braces.
func (p *Printer) stmts(list []ir.Stmt) { p.names.Nested(func() { p.sequence(list) }) }

func (p *Printer) sequence(list []ir.Stmt) {
	for len(list) > 0 {
		if _, ok := list[0].(*ir.Check); ok {
			list = p.checks(list)
		} else {
			p.stmt(list[0])
			list = list[1:]
		}
	}
}

// checks prints as one the leading checks that give the same fault, and returns the other statements.
func (p *Printer) checks(list []ir.Stmt) []ir.Stmt {
	const most = 8
	fault := p.fault(list[0].(*ir.Check))
	var conditions []string
	for ; len(list) > 0 && len(conditions) < most; list = list[1:] {
		check, ok := list[0].(*ir.Check)
		if !ok || p.fault(check) != fault {
			break
		}
		if bad := p.expr(check.Bad); !slices.Contains(conditions, bad) {
			conditions = append(conditions, bad)
		}
	}
	p.failIf(strings.Join(conditions, " || "), fault)
	return list
}

func (p *Printer) fault(check *ir.Check) string {
	cause := causes[check.Cause]
	if text, isPanic := check.Cause.PanicText(); isPanic {
		cause = fmt.Sprintf("Panic(%d)", text)
	}
	fault := fmt.Sprintf("launch.%s.At(%d)", cause, check.Site)
	if bounds := check.Bounds(); bounds != nil {
		fault += ".Index(" + strings.Join(p.exprs(bounds), ", ") + ")"
	}
	return fault
}

func (p *Printer) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Line:
		p.watcher.line = s.Pos.Line
	case *ir.Declare:
		p.line("%s", p.declare(s))
	case *ir.Assign:
		p.line("%s", p.assign(s))
	case *ir.Accumulate:
		if bins := p.names.Of(s.To.Memory); s.To.Type() == ir.Float32 && s.To.Memory.Merge == ir.Add {
			p.line("%s.Add(%s, %s, %s)", CarriesVariable(bins), bins, p.expr(s.To.At), p.expr(s.Value))
		} else if op := s.To.Memory.Merge.Operator(); op != token.ILLEGAL {
			p.line("%s %s= %s", p.element(s.To), op, p.expr(s.Value))
		} else {
			p.line("%s = %s", p.element(s.To), p.expr(s.To.Memory.Merge.Join(s.To, s.Value)))
		}
	case *ir.Atomic:
		p.atomic(s)
	case *ir.If:
		p.ifChain("if", s)
		p.line("}")
	case *ir.Block:
		if s.Label == nil {
			p.sequence(s.Body)
		} else {
			p.names.Nested(func() { p.labelled(s.Label, "switch {\ndefault:", s.Body, false) })
		}
	case *ir.Loop:
		p.names.Nested(func() { p.loop(s) })
	case *ir.Break:
		p.jump("break", s.Label)
	case *ir.Continue:
		p.jump("continue", s.Label)
	case *ir.Return:
		p.returnStmt(s)
	case *ir.Invoke:
		p.invoke(s)
	case *ir.Sort:
		p.line("builtin.Sort(%s[:])", p.names.Of(s.Var))
	}
}

func (p *Printer) atomic(s *ir.Atomic) {
	t, args := s.On.Type().Name, append([]string{"&" + p.element(s.On)}, p.exprs(s.Args)...)
	call := fmt.Sprintf("%s.%s%s(%s)", atomicPackage, s.Op, strings.ToUpper(t[:1])+t[1:], strings.Join(args, ", "))
	if s.Result != nil {
		call = p.names.Declare(s.Result, s.Result.Name) + " := " + call
	}
	p.line("%s", call)
}

// Merging spells a merge as the arguments that launch.BinsBy takes for it.
func (p *Printer) Merging(merge ir.Merge, t *ir.Type) string {
	a, b := &ir.Var{Of: t}, &ir.Var{Of: t}
	p.names.Alias(a, "a")
	p.names.Alias(b, "b")
	return fmt.Sprintf("%s, func(a, b %s) %[2]s { return %s }", p.typed(merge.Identity(t), 0), t.Go, p.expr(merge.Join(a, b)))
}

func (p *Printer) declare(s *ir.Declare) string {
	if s.Value == nil {
		return fmt.Sprintf("var %s %s", p.names.Declare(s.Var, s.Var.Name), p.Type(s.Var.Of))
	}
	value := p.typed(s.Value, 0)
	return p.names.Declare(s.Var, s.Var.Name) + " := " + value
}

func (p *Printer) assign(s *ir.Assign) string {
	if to, ok := p.watching("Writing", s.To); ok {
		return to + " = " + p.expr(s.Value)
	}
	to := p.expr(s.To)
	if p.expr(s.Value) == to {
		return "" // vet would flag x = x
	}
	if element, ok := s.To.(*ir.Element); ok {
		return p.element(element) + " = " + Store(element.Memory.Of, p.expr(s.Value))
	}
	if update, ok := s.Value.(*ir.Binary); ok && update.X == s.To && update.Type() != ir.Bool && !update.Rounded {
		if n, ok := ir.IntValue(update.Y); ok && n == 1 && (update.Op == token.ADD || update.Op == token.SUB) {
			return to + update.Op.String() + update.Op.String()
		}
		return fmt.Sprintf("%s %s= %s", to, update.Op, p.expr(update.Y))
	}
	return to + " = " + p.expr(s.Value)
}

func (p *Printer) ifChain(lead string, s *ir.If) {
	p.line(lead+" %s {", p.expr(s.Cond))
	p.stmts(s.Then)
	if len(s.Else) == 0 {
		return
	}
	if next, ok := s.Else[0].(*ir.If); ok && len(s.Else) == 1 {
		p.ifChain("} else if", next)
		return
	}
	p.line("} else {")
	p.stmts(s.Else)
}

func (p *Printer) loop(s *ir.Loop) {
	var init, cond, post string
	if s.Init != nil {
		init = p.declare(s.Init)
	}
	if s.Cond != nil {
		cond = p.expr(s.Cond)
	}
	if s.Post != nil {
		post = p.assign(s.Post)
	}
	head := fmt.Sprintf("for %s; %s; %s {", init, cond, post)
	if s.Rounds != nil && p.watcher.site != nil {
		p.watch(s)
		defer func() { p.watcher.watched = nil }()
		head += fmt.Sprintf("\n%s.Begin(%s)", RoundsVariable, p.names.Of(s.Init.Var))
	}
	p.labelled(s.Label, head, s.Body, false)
}

// labelled prints a statement that jumps can name, with a label only if one has
// to. If optional is set, it prints just the body unless something jumps out.
func (p *Printer) labelled(label *ir.Label, head string, body []ir.Stmt, optional bool) {
	name := p.labels.Declare(label, label.Name)
	outer := p.out
	p.out, p.breakable = &strings.Builder{}, append(p.breakable, label)
	if optional {
		p.breakable[len(p.breakable)-1] = nil // so that every jump names it
	}
	p.sequence(body)
	inside := p.out.String()
	p.out, p.breakable = outer, p.breakable[:len(p.breakable)-1]
	jumpedTo := p.jumpedTo[label]
	delete(p.jumpedTo, label)
	if optional && !jumpedTo {
		p.out.WriteString(inside)
		return
	}
	if jumpedTo {
		p.out.WriteString(name + ":\n")
	}
	p.line("%s", head)
	p.out.WriteString(inside + "}\n")
}

func (p *Printer) jump(keyword string, to *ir.Label) {
	if p.breakable[len(p.breakable)-1] == to {
		p.line("%s", keyword)
		return
	}
	p.jumpedTo[to] = true
	p.line("%s %s", keyword, p.labels.Of(to))
}

func (p *Printer) returnStmt(s *ir.Return) {
	if p.exit != nil {
		p.jump("break", p.exit)
		return
	}
	values := p.exprs(s.Values)
	if p.fn.Faults {
		values = append(values, "nil")
	}
	p.line("return %s", strings.Join(values, ", "))
}

func (p *Printer) failIf(condition, fault string) {
	p.line("if %s {\n"+p.report+"\nreturn\n}", condition, fault)
}

func (p *Printer) invoke(s *ir.Invoke) {
	call := fmt.Sprintf("%s(%s)", p.FuncName(s.Func), strings.Join(p.exprs(s.Args), ", "))
	var results []string
	for _, v := range s.Results {
		results = append(results, p.names.Declare(v, v.Name))
	}
	if s.Func.Faults {
		results = append(results, p.names.Declare(s, "failure"))
	}
	p.line("%s := %s", strings.Join(results, ", "), call)
	if s.Func.Faults {
		p.failIf(p.names.Of(s)+" != nil", p.names.Of(s))
	}
}
