package lower

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// On a device, each thread of a group runs what stands outside loops over threads, and has its own copy of the small
// variables there. The large ones exist once, as Grouped memory, which a plan places.

const maxReplicatedBytes = 64

func isLarge(t *ir.Type) bool {
	bytes, fixed := t.Size().Constant()
	return !fixed || bytes > maxReplicatedBytes
}

// distributes reports whether the program is for a group of threads, and not for a twin.
func (l *lowerer) distributes() bool { return l.Flow.Allows(flow.Threads) && l.SpillAbove == 0 }

// actsForGroup reports whether all threads of a group come to this point together.
func (l *lowerer) actsForGroup() bool { return l.distributes() && l.round == nil && !l.host.isFunc }

func (l *lowerer) declareForGroup(name string, t *ir.Type, init *value) value {
	v := inMemory(t, l.allot(name, t, nil, init == nil))
	if init != nil {
		l.store(v, *init)
	}
	return v
}

// allot keeps small structs whole, and gives each field of a large one its own memory.
func (l *lowerer) allot(name string, t *ir.Type, dims []ir.Extent, zeroed bool) (runs []run) {
	switch {
	case t.Kind == ir.Array:
		return l.allot(name, t.Elem, append(slices.Clip(dims), t.Len), zeroed)
	case isLarge(t):
		for _, field := range t.Fields {
			runs = append(runs, l.allot(name+"_"+field.Name, field.Type, dims, zeroed)...)
		}
		return runs
	}
	memory := &ir.Var{Name: name, Of: t, Role: ir.Grouped, Slot: l.scratches, Memory: true, Dims: dims, Written: true}
	l.scratches++
	l.emit(&ir.Allot{Memory: memory, Zeroed: zeroed})
	return []run{{memory, &ir.Path{}}}
}

// copyTogether has neighbouring threads copy neighbouring elements.
func (l *lowerer) copyTogether(to, from value) {
	if to.typ.Kind == ir.Struct {
		for i := range to.typ.Fields {
			l.store(to.field(i), from.field(i))
		}
		return
	}
	var dims []ir.Extent
	count := ir.Formula("1")
	for t := to.typ; t.Kind == ir.Array && t != to.runs[0].memory.Of; t = t.Elem {
		dims, count = append(dims, t.Len), count.Mul(t.Len.Formula)
	}
	l.overThreads(l.Extent(count), func(loop *ir.Loop) {
		loop.Rounds.Copies = true
		for _, i := range ir.Unravel(loop.Init.Var, dims) {
			to, from = to.element(i), from.element(i)
		}
		loop.Body = l.capture(func() { l.store(to, from) })
	})
}
