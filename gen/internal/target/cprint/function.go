package cprint

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Returned is the output that a stage returns, or nil. It writes its others through pointers.
func Returned(stage *ir.Func) *ir.Var {
	leavesEarly := stage.Faults
	ir.Walk(stage.Body, func(s ir.Stmt) {
		_, returns := s.(*ir.Return)
		leavesEarly = leavesEarly || returns
	})
	var outputs []*ir.Var
	for _, param := range stage.Params {
		if param.Role == ir.Share && !leavesEarly {
			return param
		} else if param.Role == ir.Argument && param.Written && !param.Memory {
			outputs = append(outputs, param)
		}
	}
	if len(outputs) != 1 || leavesEarly {
		return nil
	}
	return outputs[0]
}

// Takes reports whether a stage has a parameter in C. It needs none for an output that it only returns.
func Takes(stage *ir.Func, param *ir.Var) bool {
	if param != Returned(stage) {
		return true
	}
	value := finalValue(stage, param)
	return param.Role == ir.Argument && (value == nil || ir.Mentions([]ir.Stmt{&ir.Return{Values: []ir.Expr{value}}})[param])
}

// finalValue is what a stage's last statement assigns to a variable that no earlier one mentions, or nil.
func finalValue(stage *ir.Func, v *ir.Var) ir.Expr {
	last := len(stage.Body) - 1
	if assign, ok := stage.Body[last].(*ir.Assign); ok && assign.To == v && !ir.Mentions(stage.Body[:last])[v] {
		return assign.Value
	}
	return nil
}

func (p *Printer) isPointer(v *ir.Var) bool { return v.Written && v != p.returned }

func (p *Printer) function(lead string, f *ir.Func, returned *ir.Var) {
	p.fn, p.returned, p.names, p.out, p.jumps = f, returned, p.newScope(), &strings.Builder{}, map[jump]string{}
	returns, body, params := "void", f.Body, f.Params
	switch {
	case returned != nil:
		returns = p.Type(returned.Of)
		if !Takes(f, returned) {
			params = slices.DeleteFunc(slices.Clone(params), func(v *ir.Var) bool { return v == returned })
		}
		if value := finalValue(f, returned); value != nil {
			body = append(slices.Clone(body[:len(body)-1]), &ir.Return{Values: []ir.Expr{value}})
			break
		}
		if body = append(slices.Clone(body), &ir.Return{Values: []ir.Expr{returned}}); returned.Role == ir.Share {
			body = slices.Insert(body, 0, ir.Stmt(&ir.Declare{Var: returned}))
		}
	case f.IsExpression():
		returns = p.Type(f.Results[0].Of)
	case f.Faults:
		returns = "kg_fault"
	}
	p.line("%s %s %s(%s) {", lead, returns, p.FuncName(f), p.params(params))
	p.declareLatest(body)
	p.stmts(body)
	if f.Faults && !ir.Terminates(body) {
		p.line("return KG_NO_FAULT;")
	}
	p.line("}")
	p.definitions[p.FuncName(f)] = strings.Replace(p.out.String(), ") {\n}", ") {}", 1)
}

func (p *Printer) params(vars []*ir.Var) string {
	var params []string
	for _, v := range vars {
		declared := p.Type(v.Of) + " "
		if v.Memory {
			declared = p.Pointer(v)
		} else if p.isPointer(v) {
			declared += "*"
		}
		params = append(params, declared+p.names.Declare(v, v.Name))
	}
	for _, v := range p.fn.Results {
		if !p.fn.IsExpression() {
			params = append(params, p.Type(v.Of)+" *"+p.names.Declare(v, "out"))
		}
	}
	if params == nil {
		return "void"
	}
	return strings.Join(params, ", ")
}
