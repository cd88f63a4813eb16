package lower

import (
	"go/ast"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// body lowers the kernel's body. An item's arrays reach it as memory, and are
// copied to and from variables here, so that no template has to.
func (l *lowerer) body() *ir.Program {
	l.frame = l.newFrame(&host{}, l.Body)
	var writeBack, writeResults []ir.Stmt
	for slot, arg := range l.Kernel.Args {
		if copying := l.argument(slot, arg, l.Body.Type.Params.List[slot].Names[0]); arg.Result() {
			writeResults = append(writeResults, copying...)
		} else {
			writeBack = append(writeBack, copying...)
		}
	}
	if len(writeBack)+len(writeResults) > 0 {
		l.exit = &ir.Label{Name: "done"}
	}
	l.stmts(l.Body.Body.List)
	if len(l.errs) > 0 {
		return nil
	}
	return l.split(append(l.zeroSkipped(l.out), l.out...), writeBack, writeResults)
}

// zeroSkipped zeroes each output that is passed by value and that no reachable statement mentions,
// since a stage stores only those that it has.
func (l *lowerer) zeroSkipped(stmts []ir.Stmt) (zeroing []ir.Stmt) {
	mentioned := ir.Mentions(stmts)
	for slot, arg := range l.Kernel.Args {
		v, ok := l.values[l.Info.Defs[l.Body.Type.Params.List[slot].Names[0]]].expr.(*ir.Var)
		if ok && v.Role == ir.Argument && !arg.Reads() && !mentioned[v] {
			zeroing = append(zeroing, l.capture(func() { l.store(valueOf(v), l.zero(v.Of)) })...)
		}
	}
	return zeroing
}

// argument binds an argument's name, and returns what writes it back, if anything must.
func (l *lowerer) argument(slot int, arg spec.Arg, name *ast.Ident) []ir.Stmt {
	object, stored := l.Info.Defs[name], l.Stored(arg)
	l.args[object] = arg
	param := &ir.Var{Name: name.Name, Of: stored.Computed(), Role: ir.Argument, Slot: slot, Written: arg.Writes()}
	table, isTable := object.Type().(*types.Slice)
	// Threads that share an item must not all store to it.
	together := l.distributes() && arg.PerItem()
	if !isTable && !together && len(l.SeenDims(arg)) == 0 && (arg.Mode == spec.Scalar || !l.spills(stored)) {
		l.values[object], l.steady[param] = valueOf(param), !l.assigned[object]
		if l.assigned[object] && !arg.Writes() {
			own := valueOf(param)
			l.values[object] = l.declare(name.Name, param.Of, &own)
			param.Name += "_given"
		}
		return nil
	}
	param.Of, param.Memory = stored, true
	runs := []run{{param, ir.Zero(ir.Int)}}
	if together {
		runs[0].at = &ir.Path{}
		for t := l.convertType(object.Type(), name); len(param.Dims) < len(arg.Dims); t = t.Elem {
			param.Dims = append(param.Dims, t.Len)
		}
	}
	if isTable {
		entries := &ir.Var{Name: name.Name + "_len", Of: ir.Int, Role: ir.Entries, Slot: slot}
		known := between(0, maxCount)
		known.limit = entries
		l.steady[entries], l.spans[entries] = true, known
		l.values[object] = value{typ: ir.ArrayOf(ir.Extent{}, l.convertType(table.Elem(), name)), runs: runs, entries: entries}
		return nil
	}
	place := inMemory(l.convertType(object.Type(), name), runs)
	if arg.Mode == spec.Window {
		place.pitches = []*ir.Var{
			{Name: name.Name + "_plane", Of: ir.Int, Role: ir.PlanePitch, Slot: slot},
			{Name: name.Name + "_pitch", Of: ir.Int, Role: ir.RowPitch, Slot: slot},
		}[3-l.Axes:]
	}
	if !arg.PerItem() && !arg.Result() || arg.Mode == spec.In && (l.spills(place.typ) || stored.IsWide() || together && arg.Dims != nil) && !l.assigned[object] {
		l.values[object] = place
		return nil
	}
	param.Name += "_row"
	if arg.Reads() {
		l.values[object] = l.declare(name.Name, place.typ, &place)
	} else {
		l.values[object] = l.declare(name.Name, place.typ, nil)
	}
	if !arg.Writes() {
		if !l.assigned[object] {
			l.originals[object] = place
		}
		return nil
	}
	return l.capture(func() { l.store(place, l.values[object]) })
}
