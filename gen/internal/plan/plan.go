package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// A Plan is one way to run a variant on a device. Its numbers are formulas, so
// that one planner serves sizes that are known now and sizes that are not; see
// package launch for the names that they can use. A planner gives each as a
// format and arguments, so a remainder is written %%.
type Plan struct {
	Template string // its name in templates/
	Summary  string // tells the reader of the source what was chosen
	Program  *ir.Program
	Data     any      // for the template
	Place    string   // where pack u of a thread starts in its tile
	Staged   []Staged // the arguments that pass through shared memory
	// Spaces holds the memory arguments, by slot, that the body does not see in global memory.
	Spaces map[int]cprint.Space
	// Elements holds, by slot, the patterns that replace the one a template passes to Run.
	Elements  map[int]string
	When      *formula.Formula // the condition under which a launch may take it
	Constants []Named          // compiled in as macros
	Passes    []Pass

	variant  *Variant
	values   []Named  // worked out at each launch
	passed   []string // the values that Set has made
	scratch  *formula.Formula
	pageTile *formula.Formula
	known    map[string]int64 // the names whose values are settled already
}

// Staged is an argument's place in shared memory.
type Staged struct {
	Slot   int
	Region int              // the slot whose memory it uses; an output takes over that of an input
	Pitch  *formula.Formula // bytes from one item to the next
	Room   string           // in C, the elements that its own memory needs for an item
}

// A Named is a formula with a name.
type Named struct {
	Name  string
	Value *formula.Formula
}

// A Pass is one launch.
type Pass struct {
	Name, Entry   string
	Block, Groups *formula.Formula
	// Args are 64-bit variables of the entry. Those that are known already are not passed.
	Args []Named
}

// AddPlan adds a plan for when a condition holds and no earlier one does. It
// returns nil if that can never be.
func (v *Variant) AddPlan(template string, program *ir.Program, when string, args ...any) *Plan {
	p := &Plan{Template: template, Program: program, Spaces: map[int]cprint.Space{}, Elements: map[int]string{}, variant: v, known: maps.Clone(v.Sizes)}
	for axis, extent := range v.Kernel.Shape {
		if n, ok := extent.Fold(v.Sizes).Constant(); ok {
			p.known[fmt.Sprint("$extent", axis)] = n
		}
	}
	if n, ok := Product(v.Kernel.Shape).Fold(v.Sizes).Constant(); ok && v.Kernel.Shape != nil {
		p.known["$items"] = n
	}
	for slot, arg := range v.Kernel.Args {
		if arg.Result() {
			p.Elements[slot] = "@_buf[0]"
		} else if arg.Mode == spec.Accum {
			p.Spaces[slot] = cprint.Bins
		}
	}
	p.When = p.Formula(when, args...)
	v.Plans = append(v.Plans, p)
	if !p.keepIfReachable() {
		return nil
	}
	for _, size := range v.OpenSizes() {
		p.Constants = append(p.Constants, Named{cprint.SizeMacro(size), ir.Formula("%s", size)})
	}
	return p
}

// Require adds a condition, which may use the constants. The plan must be the latest.
func (p *Plan) Require(format string, args ...any) {
	p.When = Both(p.When, p.Formula(format, args...))
	p.keepIfReachable()
}

// keepIfReachable takes the plan off its variant if no kind of device would come to it.
func (p *Plan) keepIfReachable() bool {
	v := p.variant
	if slices.ContainsFunc(deviceKinds, func(kind DeviceKind) bool { return slices.Contains(v.PlansFor(kind), p) }) {
		return true
	}
	v.Plans = slices.DeleteFunc(v.Plans, func(other *Plan) bool { return other == p })
	return false
}

// Formula builds a formula with all that the plan knows put in.
func (p *Plan) Formula(format string, args ...any) *formula.Formula {
	return ir.Formula(format, args...).Fold(p.known)
}

// bind folds a formula, and remembers its value under the name if that settles it.
func (p *Plan) bind(name, format string, args []any) Named {
	named := Named{name, p.Formula(format, args...)}
	if n, ok := named.Value.Constant(); ok {
		p.known["$"+name] = n
	}
	return named
}

// Define adds a macro for the template, which later formulas know as $NAME. The
// name has three or more capitals, which keeps it apart from the user's.
func (p *Plan) Define(name, format string, args ...any) {
	p.Constants = append(p.Constants, p.bind(name, format, args))
}

// Let names a value that is worked out at each launch.
func (p *Plan) Let(name, format string, args ...any) {
	if named := p.bind(name, format, args); len(named.Value.Names()) > 0 {
		p.values = append(p.values, named)
	}
}

// Set is Define for a value that is known when the kernel is compiled. Any other
// is passed at each launch, to all passes that are added later, under the same name.
func (p *Plan) Set(name, format string, args ...any) {
	value := p.Formula(format, args...)
	if !p.variant.Kernel.Varies(value) && !slices.ContainsFunc(p.passed, func(name string) bool { return slices.Contains(value.Names(), "$"+name) }) {
		p.Define(name, "%s", value)
		return
	}
	p.Let(name, "%s", value)
	p.passed = append(p.passed, name)
}

// Passed reports whether Set has made a value one that is passed at each launch.
func (p *Plan) Passed(name string) bool { return slices.Contains(p.passed, name) }

// NeedScratch gives the passes so many bytes of device memory.
func (p *Plan) NeedScratch(format string, args ...any) { p.scratch = p.Formula(format, args...) }

// HasScratch reports whether the passes get scratch memory.
func (p *Plan) HasScratch() bool { return p.scratch != nil }

// JoinPages makes a batch one launch, with a group for each $TILE items of a page.
func (p *Plan) JoinPages() { p.pageTile = p.Formula("$TILE") }

// JoinsPages reports whether JoinPages was called.
func (p *Plan) JoinsPages() bool { return p.pageTile != nil }

// AddPass adds a launch. Each of args names a value, without its dollar sign.
func (p *Plan) AddPass(name, block, groups string, args ...string) {
	pass := Pass{Name: name, Block: p.Formula("%s", block), Groups: p.Formula("%s", groups)}
	pass.Entry = cprint.Legal(strings.ReplaceAll(p.variant.Kernel.Name.Text, "-", "_") + "_" + name)
	for _, arg := range slices.Concat(args, p.passed) {
		pass.Args = append(pass.Args, Named{arg, p.Formula("$%s", arg)})
	}
	p.Passes = append(p.Passes, pass)
}

// ItemArgs names the values from which a pass works out which item it has.
func (p *Plan) ItemArgs() []string {
	var args []string
	if !p.JoinsPages() {
		args = append(args, "items")
		if Uses(p.Program, ir.Page, AnySlot) {
			args = append(args, "page")
		}
	}
	for axis := 1; axis < len(p.variant.Kernel.Shape) && Uses(p.Program, ir.Coord, AnySlot); axis++ {
		args = append(args, fmt.Sprint("extent", axis))
	}
	return args
}
