package ir

import "slices"

// InPairs returns the program for two items at once, or nil unless its one stage does nothing with bytes but to copy
// and order them. Each uint8 becomes a uint32, in which an item has 16 bits: its byte, twice.
func (p *Program) InPairs() *Program {
	if len(p.Stages()) != 1 || p.Item == nil || p.Item.Faults || Any(p.Item.Body, partsPairs) {
		return nil
	}
	w := widener{map[*Var]*Var{}, map[*Type]*Type{Scalar("uint8"): Uint32}}
	body := Rewrite(Substitute(p.Item.Body, w.expr), w.stmt, func(post *Assign) *Assign { return post })
	return &Program{Item: &Func{Name: "pair", Params: mapped(p.Item.Params, w.variable), Body: body}}
}

func isBytes(t *Type) bool { return t == Scalar("uint8") || t.Kind == Array && isBytes(t.Elem) }

func givesBytes(e Expr) bool { return isBytes(e.Type()) }

// partsPairs reports whether a statement could take the items of a pair different ways, or mix their halves.
func partsPairs(stmt Stmt) bool {
	switch s := stmt.(type) {
	case *Sort:
		return s.Var.Memory
	case *Loop:
		if s.Init != nil && isBytes(s.Init.Var.Of) {
			return true
		}
	case *Line, *Declare, *Assign, *If, *Block, *Break, *Continue, *Return:
	default:
		return true
	}
	return slices.ContainsFunc(Exprs(stmt), func(e Expr) bool { return AnyExpr(e, mixesPairs) })
}

func mixesPairs(expr Expr) bool {
	switch e := expr.(type) {
	case *Const, *Size:
		return false
	case *Var:
		return e.Role != Local && e.Role != RowPitch && (e.Role != Argument || !isBytes(e.Of))
	case *Element:
		return !givesBytes(e) || e.Memory.Role != Argument
	case *Index:
		return givesBytes(e.At)
	case *Builtin:
		if e.Name == "min" || e.Name == "max" {
			return false
		}
	case *Unary, *Binary, *Convert:
	default:
		return true
	}
	return givesBytes(expr) || slices.ContainsFunc(Operands(expr), givesBytes)
}

type widener struct {
	vars  map[*Var]*Var
	types map[*Type]*Type
}

func (w widener) of(t *Type) *Type {
	if w.types[t] == nil {
		w.types[t] = ArrayOf(t.Len, w.of(t.Elem))
	}
	return w.types[t]
}

func (w widener) variable(v *Var) *Var {
	if !isBytes(v.Of) {
		return v
	}
	if w.vars[v] == nil {
		wide := *v
		wide.Of, w.vars[v] = w.of(v.Of), &wide
	}
	return w.vars[v]
}

func (w widener) expr(expr Expr) Expr {
	switch e := expr.(type) {
	case *Var:
		return w.variable(e)
	case *Const:
		if n, _ := IntValue(e); givesBytes(e) {
			return Integer(Uint32, n*0x01010101)
		}
	case *Builtin:
		if givesBytes(e) {
			return &Builtin{Name: e.Name + "Pairs", Args: e.Args, Result: Uint32}
		}
	}
	return expr
}

func (w widener) stmt(stmt Stmt) Stmt {
	switch s := stmt.(type) {
	case *Declare:
		return &Declare{Var: w.variable(s.Var), Value: s.Value}
	case *Sort:
		return &Sort{Var: w.variable(s.Var), Pairs: isBytes(s.Var.Of)}
	}
	return stmt
}
