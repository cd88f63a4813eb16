package lower

import (
	"go/constant"
	"go/token"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// jittered moves a finite key of a Jittered kernel up or down by its error. A hash of the item and of half the seed
// says which way, and an odd seed turns that round. So two seeds swap any near tie for half of all hashes.
func (l *lowerer) jittered(key ir.Expr) ir.Expr {
	if !l.Kernel.Jittered {
		return key
	}
	t, params := key.Type(), l.Body.Type.Params.List
	arg := func(fromEnd int, t *ir.Type) ir.Expr {
		return l.convert(t, l.values[l.Info.Defs[params[len(l.Kernel.Args)-fromEnd].Names[0]]].expr)
	}
	binary := func(x ir.Expr, op token.Token, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }
	call := func(name string, result *ir.Type, args ...ir.Expr) ir.Expr {
		return &ir.Builtin{Name: name, Args: args, Result: result}
	}
	golden := &ir.Const{Of: ir.Uint64, Value: constant.MakeUint64(0x9e3779b97f4a7c15)}
	seed := l.variable("seed", arg(3, ir.Uint64))
	index := l.convert(ir.Uint64, l.implicitValue(ir.ItemIndex, 0, "index").expr)
	hash := l.variable("hash", binary(binary(index, token.ADD, shifted(shifted(seed, token.SHR, 1), token.SHL, 44)), token.MUL, golden))
	for range 2 {
		hash = l.variable("hash", binary(binary(hash, token.XOR, shifted(hash, token.SHR, 31)), token.MUL, golden))
	}
	up := binary(shifted(hash, token.SHR, 63), token.EQL, binary(seed, token.AND, ir.Integer(ir.Uint64, 1)))
	by := l.variable("by", binary(binary(call("abs", t, key), token.MUL, arg(2, t)), token.ADD, arg(1, t)))
	moved := call("where", t, up, binary(key, token.ADD, by), binary(key, token.SUB, by))
	return l.variable("key", call("where", t, call("isfinite", ir.Bool, key), moved, key))
}
