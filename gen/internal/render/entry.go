package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
)

type pointer struct{ Type, Name string }

// A hoisted is a variable that the Setup stage writes.
type hoisted struct {
	Name string
	T    scalar
}

// An entry is the head of one pass's function.
type entry struct {
	Name, Block string
	Clustered   bool
	Resident    bool // whether the plan says how many groups must fit a multiprocessor together
	Alone       bool // on a CPU, its group is one thread
	Params      []string
	Pointers    []pointer // on OpenCL, to be made from a buffer and an offset
	Known       []plan.Named
	Hoisted     []hoisted
	Setup       string // the statement that sets those
	Accums      []*argView
}

// Entry describes a pass's function, with its parameters as package launch lays them down.
func (k *kernelView) Entry(name string) entry {
	pass := k.Passes[slices.IndexFunc(k.Passes, func(p plan.Pass) bool { return p.Name == name })]
	e := entry{Name: pass.Entry, Block: strings.ReplaceAll(pass.Block.String(), "$", "")}
	if _, known := pass.Block.Constant(); known && slices.ContainsFunc(k.Constants, func(c plan.Named) bool {
		return c.Name == "BLOCK" && c.Value.String() == e.Block
	}) {
		e.Block = "BLOCK"
	}
	e.Clustered = slices.ContainsFunc(k.Constants, func(c plan.Named) bool { return c.Name == "CLUSTER" })
	e.Resident = slices.ContainsFunc(k.Constants, func(c plan.Named) bool { return c.Name == "RESIDENT" })
	e.Alone = k.d != cuda.Dialect && k.AloneOn(k.d.Devices[1])
	if setup := k.Program.Setup; setup != nil {
		e.Setup = k.Run(setup, "")
		for _, param := range setup.Params {
			if param.Role == ir.Hoisted {
				e.Hoisted = append(e.Hoisted, hoisted{fmt.Sprint("fixed", param.Slot), scalar{param.Of, k.d}})
			}
		}
	}
	addPointer := func(cType, name string) {
		if k.d == cuda.Dialect {
			e.Params = append(e.Params, cType+name)
			return
		}
		memory := "__global char *"
		if bare, restricted := strings.CutPrefix(name, k.d.Restrict+" "); restricted {
			name, memory = bare, "__global const char *restrict "
		}
		e.Params = append(e.Params, fmt.Sprintf("%s%s_memory, i64 %[2]s_offset", memory, name))
		e.Pointers = append(e.Pointers, pointer{cType, name})
	}
	for _, a := range k.Args {
		switch {
		case a.arg.Mode == spec.Scalar:
			e.Params = append(e.Params, a.stored.Computed().CStored+" "+a.Name+"_arg")
		case a.arg.Batch && k.JoinsPages():
			addPointer(a.Pointer+"const *", a.Name+"_pages")
		case !a.arg.Writes() && (!a.arg.PerItem() || k.v.Parent.IsScattered(a.arg)):
			// No output may overlap it, so it can go through the read-only cache.
			addPointer(a.Pointer, k.d.Restrict+" "+a.Name+"_buf")
		default:
			addPointer(a.Pointer, a.Name+"_buf")
		}
		if a.arg.Slice && !a.arg.PerItem() {
			e.Params = append(e.Params, "i64 "+a.Name+"_len")
		}
		if k.v.HasCarries(a.Slot) {
			addPointer(k.d.Global+"u32 *", a.Name+"_carries")
			e.Params = append(e.Params, "i64 "+a.Name+"_mask")
		}
		if a.arg.Mode == spec.Accum {
			e.Accums = append(e.Accums, a)
		}
	}
	if k.JoinsPages() {
		addPointer("const kg_tile *", "tiles")
	}
	for _, arg := range pass.Args {
		if _, known := arg.Value.Constant(); known {
			e.Known = append(e.Known, arg)
		} else {
			e.Params = append(e.Params, "i64 "+arg.Name)
		}
	}
	if k.HasScratch() {
		addPointer(k.d.Global+"u8 *", "scratch")
	}
	if k.v.Faults() {
		addPointer(k.d.Global+"u32 *", "fault")
	}
	return e
}
