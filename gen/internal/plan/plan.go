package plan

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// A Plan is one way to run a variant on a device. Its numbers are formulas, so
// that one planner serves sizes that are known now and sizes that are not.
type Plan struct {
	Template string // its name in templates/
	Summary  string // tells the reader of the source what was chosen
	Program  *ir.Program
	Data     any      // for the template
	Place    string   // where vector u of a thread starts in its tile
	Staged   []Staged // the arguments that pass through shared memory
	// Spaces holds the memory arguments, by slot, that the body does not see in global memory.
	Spaces map[int]cprint.Space
	// Elements holds, by slot, the patterns that replace the one a template passes to Run.
	Elements  map[int]string
	When      *formula.Formula // the condition under which a launch may take it
	Constants []Named          // compiled in as macros
	Values    []Named          // worked out at each launch
	Scratch   *formula.Formula // the bytes that NeedScratch was given
	Passes    []Pass

	variant  *Variant
	threads  *formula.Formula // what defines BLOCK
	passed   []Value          // those of the Values that ConstOrArg has made
	pageTile *formula.Formula
}

// Staged is an argument's place in shared memory.
type Staged struct {
	Slot   int
	Region int              // the slot whose memory it uses; an output takes over that of an input
	Pitch  *formula.Formula // bytes from one item to the next
	Room   string           // in C, the words that its own memory needs for an item
}

// A Named is a formula with a name.
type Named struct {
	Name  string
	Value *formula.Formula
}

// A Value stands in formulas for a number that has a name, under which a pass can take it as an argument.
type Value struct {
	*formula.Formula
	name    string
	counter bool
}

// Counter is an argument that tells the launches of one entry apart, and so is passed although it is known.
func Counter(name string, n int64) Value { return Value{formula.Number(n), name, true} }

// Round is an argument that counts the launches of a pass that Repeats.
func Round(name string) Value { return Value{Formula: formula.Name("$round"), name: name} }

// An Arg is a 64-bit variable of an entry.
type Arg struct {
	Named
	Passed bool // or else it is known already
}

// given is the value that a launch knows by a name.
func given(name string) Value { return Value{Formula: formula.Name("$" + name), name: name} }

// settled is given, unless the value's definition is just a number.
func settled(name string, definition *formula.Formula) Value {
	if _, known := definition.Constant(); known {
		return Value{Formula: definition, name: name}
	}
	return given(name)
}

// A Pass is one launch.
type Pass struct {
	Name, Entry   string
	Block, Groups *formula.Formula
	Args          []Arg

	Repeats   bool             // whether it is launched for each Round until it has no blocks
	Clustered bool             // whether its blocks come in clusters of CLUSTER
	Shared    *formula.Formula // bytes of dynamic shared memory
	Maps      []TensorMap
}

// A TensorMap is a parameter through which a pass copies boxes out of some matrices. Package launch describes it.
type TensorMap struct {
	Name                                  string
	Source, RowBytes, Rows, Planes, Pitch *formula.Formula
	TF32                                  bool
}

// AddPlan adds a plan for when some conditions hold and no earlier plan's do. It
// returns nil if that can never be.
func (v *Variant) AddPlan(template string, program *ir.Program, when ...*formula.Formula) *Plan {
	p := &Plan{Template: template, Program: program, Spaces: map[int]cprint.Space{}, Elements: map[int]string{}, variant: v}
	for slot, arg := range v.Kernel.Args {
		if arg.Result() {
			p.Elements[slot] = "@_buf[0]"
		} else if arg.Mode == spec.Accum {
			p.Spaces[slot] = cprint.Bins
		}
	}
	p.When = p.fold(formula.All(when...))
	v.Plans = append(v.Plans, p)
	if !p.keepIfReachable() {
		return nil
	}
	for _, size := range v.OpenSizes() {
		p.Constants = append(p.Constants, Named{cprint.SizeMacro(size), formula.Name(size)})
	}
	return p
}

// Require adds conditions, which may use the constants. The plan must be the latest.
func (p *Plan) Require(conditions ...*formula.Formula) {
	p.When = p.fold(formula.All(append([]*formula.Formula{p.When}, conditions...)...))
	p.keepIfReachable()
}

// keepIfReachable takes the plan off its variant if no kind of device would come to it.
func (p *Plan) keepIfReachable() bool {
	v := p.variant
	if slices.ContainsFunc(target.Devices(), func(kind device.Kind) bool { return slices.Contains(v.PlansFor(kind), p) }) {
		return true
	}
	v.Plans = slices.DeleteFunc(v.Plans, func(other *Plan) bool { return other == p })
	return false
}

// fold puts in the variant's sizes.
func (p *Plan) fold(x formula.Operand) *formula.Formula {
	return readable(formula.Of(x).Fold(p.variant.Sizes))
}

// Const adds a macro for the template, and returns what stands for it in later formulas.
// The name has three or more capitals, which keeps it apart from the user's.
func (p *Plan) Const(name string, value formula.Operand) *formula.Formula {
	definition := p.fold(value)
	p.Constants = append(p.Constants, Named{name, definition})
	return settled(name, definition).Formula
}

// Defines reports whether the plan has a constant of a name.
func (p *Plan) Defines(name string) bool {
	return slices.ContainsFunc(p.Constants, func(constant Named) bool { return constant.Name == name })
}

// SetBlock is Const for BLOCK, the threads in a block of each pass.
func (p *Plan) SetBlock(threads formula.Operand) *formula.Formula {
	p.threads = p.fold(threads)
	return p.Const("BLOCK", threads)
}

// Let names a value that is worked out at each launch.
func (p *Plan) Let(name string, value formula.Operand) Value {
	definition := p.fold(value)
	if _, known := definition.Constant(); !known {
		p.Values = append(p.Values, Named{name, definition})
	}
	return settled(name, definition)
}

// ConstOrArg is Const for a value that is known when the kernel is compiled. Any other
// is passed at each launch, to all passes that are added later, under the same name.
func (p *Plan) ConstOrArg(name string, value formula.Operand) *formula.Formula {
	definition := p.fold(value)
	uses := func(passed Value) bool { return slices.Contains(definition.Names(), passed.String()) }
	if !p.variant.Kernel.Varies(definition) && !slices.ContainsFunc(p.passed, uses) {
		return p.Const(name, definition)
	}
	arg := p.Let(name, definition)
	p.passed = append(p.passed, arg)
	return arg.Formula
}

// Passed reports whether ConstOrArg has made a value an argument.
func (p *Plan) Passed(name string) bool {
	return slices.ContainsFunc(p.passed, func(passed Value) bool { return passed.name == name })
}

// NeedScratch gives the passes so many bytes of device memory.
func (p *Plan) NeedScratch(bytes *formula.Formula) { p.Scratch = p.fold(bytes) }

// HasScratch reports whether the passes get scratch memory.
func (p *Plan) HasScratch() bool { return p.Scratch != nil }

// JoinPages cuts the pages of a batch into tiles of a size, and returns how many a launch has.
func (p *Plan) JoinPages(tile *formula.Formula) *formula.Formula {
	p.pageTile = tile
	return given("tiles").Formula
}

// JoinsPages reports whether JoinPages was called.
func (p *Plan) JoinsPages() bool { return p.pageTile != nil }

// AddPass adds a launch of so many blocks, after SetBlock. A launch of none is left out.
// The result may be changed until the next is added.
func (p *Plan) AddPass(name string, blocks formula.Operand, args ...Value) *Pass {
	pass := Pass{Name: name, Block: settled("BLOCK", p.threads).Formula, Groups: p.fold(blocks)}
	pass.Entry = cprint.Legal(strings.ReplaceAll(p.variant.Kernel.Name.Text, "-", "_") + "_" + name)
	for _, arg := range slices.Concat(args, p.passed) {
		_, known := arg.Constant()
		pass.Args = append(pass.Args, Arg{Named{arg.name, arg.Formula}, arg.counter || !known})
	}
	p.Passes = append(p.Passes, pass)
	return &p.Passes[len(p.Passes)-1]
}

// AddItemPass is AddPass with first the values from which a thread works out which item it has.
func (p *Plan) AddItemPass(name string, blocks formula.Operand, args ...Value) {
	var first []Value
	if !p.JoinsPages() {
		first = append(first, p.variant.Items())
	}
	for axis := 1; axis < len(p.variant.Kernel.Shape) && Uses(p.Program, ir.Coord, AnySlot); axis++ {
		first = append(first, p.variant.Extent(axis))
	}
	p.AddPass(name, blocks, append(first, args...)...)
}

// PlansFor lists the plans that a kind of device may come to use.
func (v *Variant) PlansFor(kind device.Kind) []*Plan {
	var plans []*Plan
	for _, p := range v.Plans {
		holds, settled := p.When.Fold(kind.Facts()).Constant()
		if !settled || holds != 0 {
			plans = append(plans, p)
		}
		if settled && holds != 0 {
			break
		}
	}
	return plans
}

// Overlaps reports whether the plan has passes that some kind of device may start before the previous one has ended.
func (p *Plan) Overlaps() bool {
	return len(p.Passes) > 1 && slices.ContainsFunc(target.Devices(), func(kind device.Kind) bool {
		return kind.EarlyStarts && slices.Contains(p.variant.PlansFor(kind), p)
	})
}

// IsAloneOnCPU reports whether one of some kinds of device is a CPU that may use the plan, and always with one thread in a block.
func (p *Plan) IsAloneOnCPU(kinds []device.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind device.Kind) bool {
		threads, _ := p.threads.Fold(kind.Facts()).Constant()
		return kind.CPU && threads == 1 && slices.Contains(p.variant.PlansFor(kind), p)
	})
}
