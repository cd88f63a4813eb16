package cprint

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A jump is a place that a goto leads to: after a statement, or at the end of its body.
type jump struct {
	label *ir.Label
	again bool // for a continue
}

var causes = map[launch.Cause]string{
	launch.BadIndex: "KG_BAD_INDEX", launch.ZeroDivisor: "KG_ZERO_DIVISOR", launch.NegativeShift: "KG_NEGATIVE_SHIFT",
	launch.Overflow: "KG_OVERFLOW", launch.BadUnsignedIndex: "KG_BAD_UNSIGNED_INDEX",
}

func (p *Printer) fault(check *ir.Check) string {
	if text, isPanic := check.Cause.PanicText(); isPanic {
		return fmt.Sprintf("KG_PANIC(%d, %d)", check.Site, text)
	}
	args := []string{fmt.Sprint(check.Site)}
	for _, bound := range check.Bounds() {
		text := p.expr(bound)
		if _, converts := bound.(*ir.Convert); converts {
			text = strings.TrimPrefix(text, "(u64)") // as the macro does
		}
		args = append(args, text)
	}
	return fmt.Sprintf("%s(%s)", causes[check.Cause], strings.Join(args, ", "))
}

func (p *Printer) stmts(list []ir.Stmt) {
	p.names.Nested(func() {
		var checked []string // since the last statement that could change anything
		for _, s := range list {
			if check, ok := s.(*ir.Check); !ok {
				p.stmt(s)
				checked = nil
			} else if bad := p.expr(check.Bad); !slices.Contains(checked, bad) {
				p.failIf(bad, p.fault(check))
				checked = append(checked[max(0, len(checked)-8):], bad)
			}
		}
	})
}

func (p *Printer) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Declare:
		p.line("%s;", p.declare(s))
	case *ir.Assign:
		p.line("%s;", p.assign(s))
	case *ir.Accumulate:
		p.accumulate(s)
	case *ir.Atomic:
		p.atomic(s)
	case *ir.If:
		p.ifChain("if", s)
		p.line("}")
	case *ir.Block:
		p.line("{")
		p.stmts(s.Body)
		p.line("}")
		p.land(jump{label: s.Label})
	case *ir.Loop:
		p.names.Nested(func() { p.loop(s) })
	case *ir.Break:
		p.jump(jump{label: s.Label}, "break")
	case *ir.Continue:
		p.jump(jump{label: s.Label, again: true}, "continue")
	case *ir.Return:
		p.returnStmt(s)
	case *ir.Invoke:
		p.invoke(s)
	case *ir.Sort:
		p.sort(s.Var, s.Pairs)
	case *ir.Barrier:
		p.barrier()
	case *ir.Across:
		p.across(s)
	}
}

func (p *Printer) declare(s *ir.Declare) string {
	t := s.Var.Of
	value := p.Dialect.ZeroStruct
	if s.Value != nil {
		value = p.expr(s.Value)
	} else if t.IsScalar() {
		value = p.expr(ir.Zero(t))
	}
	return fmt.Sprintf("%s %s = %s", p.Type(t), p.names.Declare(s.Var, s.Var.Name), value)
}

func (p *Printer) assign(s *ir.Assign) string {
	if element, ok := s.To.(*ir.Element); ok {
		return p.element(element) + " = " + p.stored(element.Memory).Store(p.expr(s.Value))
	}
	if update, ok := s.Value.(*ir.Binary); ok && update.X == s.To && update.Type() != ir.Bool && isPlain(update) && !p.isApproximate(update) {
		if n, ok := ir.IntValue(update.Y); ok && n == 1 && (update.Op == token.ADD || update.Op == token.SUB) {
			return p.operand(s.To, postfix) + update.Op.String() + update.Op.String()
		}
		return fmt.Sprintf("%s %s= %s", p.expr(s.To), update.Op, p.expr(update.Y))
	}
	return p.expr(s.To) + " = " + p.expr(s.Value)
}

func (p *Printer) ifChain(lead string, s *ir.If) {
	p.line(lead+" (%s) {", p.expr(s.Cond))
	outer := p.unlikely
	if ir.IsUnlikely(s) {
		p.unlikely = true
		mentioned := ir.Mentions(s.Then)
		for _, v := range p.fn.Params {
			if mentioned[v] && v.Memory && !v.Written && p.Space(v) == Global {
				p.line("KG_AFRESH(%s);", p.names.Of(v))
			}
		}
	}
	p.stmts(s.Then)
	p.unlikely = outer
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
		cond = " " + p.expr(s.Cond)
	}
	if s.Post != nil {
		post = " " + p.assign(s.Post)
	}
	unroll := unrollIf(p.unrollingPays(s))
	if p.unlikely && (s.Trips == nil || !p.indexesRegisters(s)) {
		unroll = "KG_NO_UNROLL "
	} else if p.rounds && unroll == "KG_UNROLL " {
		unroll = "KG_UNROLL_ON_GPU "
	}
	p.line("%sfor (%s;%s;%s) {", unroll, init, cond, post)
	if s.Rounds != nil {
		p.round = s
		defer func() { p.round = nil }()
	}
	outer := p.out
	p.out, p.loops = &strings.Builder{}, append(p.loops, s.Label)
	p.stmts(s.Body)
	body := p.out.String()
	p.out, p.loops = outer, p.loops[:len(p.loops)-1]
	if p.jumps[jump{label: s.Label, again: true}] != "" {
		body = "{\n" + body + "}\n" // a goto may not skip a declaration in its own block
	}
	p.out.WriteString(body)
	p.land(jump{label: s.Label, again: true})
	p.line("}")
	p.land(jump{label: s.Label})
}

func (p *Printer) jump(to jump, keyword string) {
	if i := slices.Index(p.loops, to.label); i >= 0 && i == len(p.loops)-1 {
		p.line("%s;", keyword)
		return
	}
	if p.jumps[to] == "" {
		p.jumps[to] = fmt.Sprintf("%s_%d", strings.TrimRight(Legal(to.label.Name), "_"), len(p.jumps)+1)
	}
	p.line("goto %s;", p.jumps[to])
}

// land prints the label of a place, if a goto leads there.
func (p *Printer) land(at jump) {
	if label := p.jumps[at]; label != "" {
		p.line("%s:;", label)
	}
}

func (p *Printer) returnStmt(s *ir.Return) {
	if p.fn.IsExpression() || p.returned != nil {
		p.line("return %s;", p.expr(s.Values[0]))
		return
	}
	for i, value := range s.Values {
		p.line("*%s = %s;", p.names.Of(p.fn.Results[i]), p.expr(value))
	}
	if p.fn.Faults {
		p.line("return KG_NO_FAULT;")
	} else {
		p.line("return;")
	}
}

func (p *Printer) invoke(s *ir.Invoke) {
	args := p.exprs(s.Args)
	for _, v := range s.Results {
		p.line("%s %s;", p.Type(v.Of), p.names.Declare(v, v.Name))
		args = append(args, "&"+p.names.Of(v))
	}
	call := fmt.Sprintf("%s(%s)", p.FuncName(s.Func), strings.Join(args, ", "))
	if s.Func.Faults {
		p.passOn(call)
	} else {
		p.line("%s;", call)
	}
}
