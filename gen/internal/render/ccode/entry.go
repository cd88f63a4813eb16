package ccode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// An entry is the head of one pass's function.
type entry struct {
	Name      string
	Clustered bool
	Resident  bool // whether the plan says how many blocks must fit a multiprocessor together
	Overlaps  bool // whether it may start before the pass before it has ended
	Alone     bool // on a CPU, its block is one thread
	Params    []parameter
	Known     []plan.Named // the pass's arguments that need no parameter
	Hoisted   []hoisted
	Setup     string // the statement that sets those
	Accums    []*argView
	Records   []*argView // whose buffers are parameters
}

// FirstPointer names a parameter that is one.
func (e entry) FirstPointer() string {
	return e.Params[slices.IndexFunc(e.Params, parameter.IsPointer)].Name
}

// A parameter's Type ends in a space or a star.
type parameter struct {
	Type, Name string
	Restricted bool // no output may overlap it, so it can go through the read-only cache
}

func (p parameter) IsPointer() bool { return strings.HasSuffix(p.Type, "*") }

// A hoisted is a variable that the Setup stage writes.
type hoisted struct {
	Name string
	T    cprint.Scalar
}

// Kernel returns the head of a pass's function, with its parameters as package launch lays them down.
func (k kernelView) Kernel(name string) string {
	pass := k.Passes[slices.IndexFunc(k.Passes, func(p plan.Pass) bool { return p.Name == name })]
	e := &k.entry
	*e = entry{Name: pass.Entry, Clustered: pass.Clustered, Resident: k.Defines("RESIDENT"), Overlaps: k.Overlaps()}
	e.Alone = k.IsAloneOnCPU(k.d.Devices)
	add := func(cType, name string) { e.Params = append(e.Params, parameter{Type: cType, Name: name}) }
	for _, a := range k.Args {
		switch {
		case a.Mode == spec.Scalar && a.IsRecord():
			add(a.Stored()+" ", a.Name+"_arg")
		case a.Mode == spec.Scalar:
			add(k.printer.Generic.Value(k.v.Stored(a.Arg).Computed()).Stored()+" ", a.Name+"_arg")
		case a.Batch && k.d.Can.AddressTables:
			add(a.Pointer+"const *", a.Name+"_pages")
		case a.Batch:
			add(k.d.Global+"const i64 *", a.Name+"_pages")
			add(k.d.Global+"u8 *", a.Name+"_slab")
		default:
			restricted := !a.Writes() && (!a.PerItem() || k.v.Parent.IsScattered(a.Arg))
			e.Params = append(e.Params, parameter{a.Pointer, a.Name + "_buf", restricted})
			if a.IsRecord() {
				e.Records = append(e.Records, a)
			}
		}
		if a.Slice && !a.PerItem() {
			add("i64 ", a.Name+"_len")
		}
		if k.v.HasCarries(a.Slot) {
			add(k.d.Global+"u32 *", a.Name+"_carries")
			add("i64 ", a.Name+"_mask")
		}
		if a.Mode == spec.Accum {
			e.Accums = append(e.Accums, a)
		}
	}
	if k.JoinsPages() {
		add(k.d.Global+"const kg_tile *", "tiles")
	}
	for _, arg := range pass.Args {
		if !arg.Passed {
			e.Known = append(e.Known, arg.Named)
		} else {
			add("i64 ", arg.Name)
		}
	}
	if k.HasScratch() {
		add(k.d.Global+"u8 *", "scratch")
	}
	if k.v.Faults() {
		add(k.d.Global+"u32 *", "fault")
	}
	for _, m := range pass.Maps {
		add("const __grid_constant__ kg_tensor_map ", m.Name)
	}
	return k.e.Execute("target/kernel", e)
}

// Arguments declares what stages and templates expect at the start of the latest Kernel.
func (k kernelView) Arguments() string {
	e := k.entry
	if setup := k.Program.Setup; setup != nil {
		e.Setup = k.Run(setup, "")
		for _, param := range setup.Params {
			if param.Role == ir.Hoisted {
				e.Hoisted = append(e.Hoisted, hoisted{fmt.Sprint("fixed", param.Slot), k.printer.Generic.Value(param.Of)})
			}
		}
	}
	return k.e.Execute("lib/arguments", e)
}
