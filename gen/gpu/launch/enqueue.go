package launch

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// extras are the pointers that a kernel takes besides its arguments.
type extras struct{ scratch, carries, fault driver.Arg }

// enqueue makes one operation of l.geometry.
func (l *launcher) enqueue(q *core.Queue, args []Arg) (core.Chore, error) {
	var more extras
	var scratch *core.View
	// The tables of carries lie behind the plan's scratch, and do not count towards its limit.
	scratchBytes, carriesBytes := l.geometry.scratch, int64(0)
	for _, i := range l.Variants[l.variant].Carried {
		scratchBytes, carriesBytes = (scratchBytes+255)&^255, carriesBytes+4*carriesFor(args[i].view.Len())
	}
	if scratchBytes+carriesBytes > 0 {
		var chore core.Chore
		if scratch, chore = q.Scratch(scratchBytes + carriesBytes); chore != nil {
			return chore, nil
		}
		more.scratch = l.borrow(scratch)
		more.carries = advanced(more.scratch, scratchBytes)
	}
	if l.paged {
		tiles, _ := args[l.lead].batch().Tiles(l.lengths[l.lead], l.geometry.tile) // resolve has made it
		l.borrow(&tiles.View)
		for i := range args {
			if l.params[i].Form == Paged {
				l.borrow(args[i].batch().Addresses)
			}
		}
	}
	var reporter core.Reporter
	if l.Variants[l.variant].Faults {
		reporter = l.reporter
	}
	var err error
	if more.fault, err = q.Begin(l.operands, reporter); err != nil {
		return nil, err
	}
	if q.CountLaunch(); carriesBytes > 0 {
		err = q.Zero(scratch, scratchBytes, carriesBytes)
	}
	if err == nil && l.paged {
		err = l.launchRuns(q, args, &more)
	} else if err == nil {
		err = l.launchGrids(q, args, &more)
	}
	return nil, q.End(l.operands, err)
}

// borrow adds memory of the run time's own to the operation, so that it outlasts
// it. It carries no faults, and needs no ordering: tables never change, and
// scratch belongs to one queue.
func (l *launcher) borrow(v *core.View) driver.Arg {
	l.operands = append(l.operands, core.Operand{})
	l.operands[len(l.operands)-1].SetView(v)
	return v.Pointer()
}

// launchGrids lays out the parameters as Pass describes.
func (l *launcher) launchGrids(q *core.Queue, args []Arg, more *extras) error {
	g := &l.geometry
	list, carried, carries := l.arguments[:0], l.Variants[l.variant].Carried, more.carries
	for i := len(l.Sizes); i < len(args); i++ {
		switch a, form := &args[i], l.params[i].Form; {
		case form == Scalar:
			list = append(list, a.value())
		case form == Table:
			list = append(list, a.view.Pointer(), integer(int64(a.view.Len())/max(l.lengths[i], 1)))
		case form != Paged:
			list = append(list, a.view.Pointer())
		case l.device.Traits.API == driver.CUDA:
			list = append(list, a.batch().Addresses.Pointer())
		default:
			_, object := a.batch().Run(l.run.lo)
			list = append(list, a.batch().Addresses.Pointer(), object)
		}
		if slices.Contains(carried, i) {
			length := carriesFor(args[i].view.Len())
			list, carries = append(list, carries, integer(length-1)), advanced(carries, 4*length)
		}
	}
	if g.tile > 0 {
		list = append(list, g.tiles)
	}
	common, values := len(list), g.args
	q.CountCommands(max(len(g.grids)-1, 0))
	for i := range g.grids {
		grid := &g.grids[i]
		pass, function := &g.plan.passes[grid.pass], g.module.functions[grid.pass]
		list = list[:common]
		for _, value := range values[:len(pass.args)] {
			list = append(list, integer(value))
		}
		values = values[len(pass.args):]
		if g.plan.scratch.present() {
			list = append(list, more.scratch)
		}
		if l.Variants[l.variant].Faults {
			list = append(list, more.fault)
		}
		// The first waits as usual, as a compiler may move the loads of read-only arguments before an entry's own wait.
		function.Early = g.plan.overlaps && i > 0
		if function.Shared = grid.shared; grid.maps != nil {
			function.Maps = placeMaps(grid.maps, args[len(l.Sizes):], more.scratch)
		}
		if err := q.Driver.Launch(function, grid.groups, grid.block, list); err != nil {
			if grid.block > function.MaxBlock {
				return fmt.Errorf("%w: %w", blockError(grid.block, function.MaxBlock), err)
			}
			return fmt.Errorf("%s: %w", pass.entry, err)
		}
	}
	l.arguments = list
	return nil
}

func advanced(pointer driver.Arg, bytes int64) driver.Arg {
	pointer.Offset += bytes
	return pointer
}

func integer(value int64) driver.Arg { return driver.Arg{Bits: uint64(value), Size: 8} }
