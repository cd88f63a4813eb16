package attention

import (
	"go/constant"
	"go/token"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// mostSlope and mostShare keep the values of a tile within 2³¹ of one another, so that a wrap shows at its ends.
const mostSlope, mostShare = 1 << 8, 1 << 20

// A slope is what an integer gains, as Go wraps it, with each step along each axis.
type slope [keyAxis + 1]int64

// A verdict is two conditions on a tile: that something may hold at some place of it, and that it holds at all.
type verdict struct{ maybe, surely ir.Expr }

var (
	yes       = &ir.Const{Of: ir.Bool, Value: constant.MakeBool(true)}
	no        = &ir.Const{Of: ir.Bool, Value: constant.MakeBool(false)}
	undecided = verdict{yes, no}
)

// A bounder follows the visibility at a tile's first place, and adds what holds for the whole tile.
type bounder struct {
	body     []ir.Stmt
	varying  map[*ir.Var]bool
	slopes   map[*ir.Var]slope
	verdicts map[*ir.Var]verdict
	reaches  [keyAxis + 1]*ir.Var
}

// boundsOf decides comparisons of integers that are linear in the coordinates, and !, && and || of those.
func boundsOf(visible *ir.Func) *ir.Func {
	b := &bounder{varying: map[*ir.Var]bool{}, slopes: map[*ir.Var]slope{}, verdicts: map[*ir.Var]verdict{}}
	for _, param := range visible.Params {
		if param.Role == ir.Coord && param.Slot >= queryAxis {
			var unit slope
			unit[param.Slot] = 1
			b.varying[param], b.slopes[param] = true, unit
			b.reaches[param.Slot] = &ir.Var{Name: "reach", Of: ir.Int, Role: ir.Reach, Slot: param.Slot}
		}
	}
	last, v := len(visible.Body)-1, undecided
	if b.follow(visible.Body[:last]) {
		v = b.decide(visible.Body[last].(*ir.Assign).Value)
	} else {
		b.body = nil
	}
	choose := func(c ir.Expr, then int64, otherwise ir.Expr) ir.Expr {
		return &ir.Builtin{Name: "where", Args: []ir.Expr{c, ir.Integer(ir.Int32, then), otherwise}, Result: ir.Int32}
	}
	share := &ir.Var{Name: "bounds", Of: ir.Int32, Role: ir.Share, Written: true}
	return ir.NewStage("bounds", append(b.body, &ir.Assign{To: share, Value: choose(v.surely, 2, choose(v.maybe, 1, ir.Zero(ir.Int32)))}))
}

// follow returns false if a statement may fault at some places of a tile, which must then all be tried.
func (b *bounder) follow(stmts []ir.Stmt) bool {
	for _, s := range stmts {
		one := []ir.Stmt{s}
		varies := slices.ContainsFunc(slices.Collect(maps.Keys(ir.Mentions(one))), func(v *ir.Var) bool { return b.varying[v] })
		if b.body = append(b.body, s); !varies {
			continue
		}
		if ir.MayFault(one) {
			return false
		}
		for v := range ir.Writes(one) {
			b.varying[v] = true
			delete(b.slopes, v)
			delete(b.verdicts, v)
		}
		if declare, ok := s.(*ir.Declare); ok && declare.Var.Of == ir.Bool {
			b.verdicts[declare.Var] = b.decide(declare.Value)
		} else if ok {
			if gain, linear := b.slopeOf(declare.Value); linear {
				b.slopes[declare.Var] = gain
			}
		}
	}
	return true
}

func (b *bounder) varies(e ir.Expr) bool {
	return ir.AnyExpr(e, func(e ir.Expr) bool { v, ok := e.(*ir.Var); return ok && b.varying[v] })
}

func (b *bounder) keep(name string, e ir.Expr) ir.Expr {
	v := &ir.Var{Name: name, Of: e.Type()}
	b.body = append(b.body, &ir.Declare{Var: v, Value: e})
	return v
}

func (b *bounder) slopeOf(e ir.Expr) (gain slope, linear bool) {
	if !e.Type().IsInteger() || e.Type().Bytes < 4 {
		return gain, false
	}
	if !b.varies(e) {
		return gain, true
	}
	add := func(x ir.Expr, times int64) bool {
		own, ok := b.slopeOf(x)
		for axis := range gain {
			gain[axis] += times * own[axis]
			ok = ok && max(gain[axis], -gain[axis]) <= mostSlope
		}
		return ok
	}
	switch e := e.(type) {
	case *ir.Var:
		gain, linear = b.slopes[e]
	case *ir.Convert:
		linear = e.To.Bytes <= e.X.Type().Bytes && add(e.X, 1)
	case *ir.Unary:
		linear = e.Op == token.SUB && add(e.X, -1)
	case *ir.Binary:
		scales := func(x, factor ir.Expr) bool {
			n, known := ir.IntValue(factor)
			return known && n >= -mostSlope && n <= mostSlope && add(x, n)
		}
		linear = e.Op == token.ADD && add(e.X, 1) && add(e.Y, 1) || e.Op == token.SUB && add(e.X, 1) && add(e.Y, -1) ||
			e.Op == token.MUL && (scales(e.X, e.Y) || scales(e.Y, e.X))
	}
	return gain, linear
}

// ends are an integer's least and greatest values in the tile, unless it wraps there. Then the first is the greater.
func (b *bounder) ends(e ir.Expr, gain slope) (least, greatest ir.Expr) {
	t, both := e.Type(), map[token.Token]ir.Expr{token.SUB: e, token.ADD: e}
	for axis, step := range gain {
		if step == 0 {
			continue
		}
		op, reach := token.ADD, ir.Expr(b.reaches[axis])
		if step < 0 {
			op, step = token.SUB, -step
		}
		if t != ir.Int {
			reach = &ir.Convert{To: t, X: reach}
		}
		if step > 1 {
			reach = apply(reach, token.MUL, ir.Integer(t, step))
		}
		both[op] = apply(both[op], op, reach)
	}
	return b.keep("least", both[token.SUB]), b.keep("greatest", both[token.ADD])
}

func apply(x ir.Expr, op token.Token, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }

func not(x ir.Expr) ir.Expr { return &ir.Unary{Op: token.NOT, X: x} }

func (v verdict) not() verdict { return verdict{not(v.surely), not(v.maybe)} }

func (b *bounder) decide(e ir.Expr) verdict {
	if !b.varies(e) {
		same := b.keep("holds", e)
		return verdict{same, same}
	}
	v := undecided
	switch e := e.(type) {
	case *ir.Var:
		if known, ok := b.verdicts[e]; ok {
			return known
		}
	case *ir.Unary:
		v = b.decide(e.X).not()
	case *ir.Binary:
		if e.Op == token.LAND || e.Op == token.LOR {
			x, y := b.decide(e.X), b.decide(e.Y)
			v = verdict{apply(x.maybe, e.Op, y.maybe), apply(x.surely, e.Op, y.surely)}
		} else {
			v = b.compare(e.X, e.Op, e.Y)
		}
	}
	return verdict{b.keep("maybe", v.maybe), b.keep("surely", v.surely)}
}

func (b *bounder) compare(x ir.Expr, op token.Token, y ir.Expr) verdict {
	xGain, xLinear := b.slopeOf(x)
	yGain, yLinear := b.slopeOf(y)
	switch {
	case !xLinear || !yLinear:
		return undecided
	case op == token.GTR:
		return b.compare(y, token.LSS, x)
	case op == token.GEQ:
		return b.compare(y, token.LEQ, x)
	case op == token.NEQ:
		return b.compare(x, token.EQL, y).not()
	case op == token.EQL:
		return verdict{apply(b.compare(x, token.LEQ, y).maybe, token.LAND, b.compare(y, token.LEQ, x).maybe), no}
	}
	xLeast, xGreatest := b.ends(x, xGain)
	yLeast, yGreatest := b.ends(y, yGain)
	wraps := b.keep("wraps", apply(apply(xLeast, token.GTR, xGreatest), token.LOR, apply(yLeast, token.GTR, yGreatest)))
	return verdict{apply(wraps, token.LOR, apply(xLeast, op, yGreatest)), apply(not(wraps), token.LAND, apply(xGreatest, op, yLeast))}
}
