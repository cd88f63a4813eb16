package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// Formulas read one list of values: these, then one for each argument, then the
// plan's constants and values.
const (
	atCPU = iota
	atShuffles
	atProgress
	atManyRegisters
	atUnits
	atMaxBlock
	atMaxShared
	atMaxCluster
	atTensorCores
	atMaxDynamic
	atAligned
	atScratchLimit
	atDevice
	atVariant
	atItems
	atElements
	atExtents
	atTiles = iota + maxAxes - 1
	atRound
	atArgs
)

const maxAxes = 3

var builtinNames = [atArgs]string{
	"$cpu", "$shuffles", "$progress", "$manyRegisters",
	"$units", "$maxBlock", "$maxShared", "$maxCluster", "$tensorCores", "$maxDynamic", "$aligned", "$scratchLimit", "$device", "$variant",
	"$items", "$elements", "$extent0", "$extent1", "$extent2", "$tiles", "$round",
}

// capabilities lists the values that are 1 on all devices of an API.
var capabilities = map[driver.API][]int{driver.CUDA: {atShuffles, atProgress, atManyRegisters}}

var programCount atomic.Int64

// A program is a Kernel with its formulas bound. It is immutable.
type program struct {
	*Kernel
	id          int // small and unique
	params      []param
	shape       []expression
	rules       []expression
	plans       [][]plan      // by variant
	derivations []*derivation // the same
	width       int           // how many values its formulas can read
	buffers     int           // and batches
	paged       bool
	asksAligned bool
	reporter    core.Reporter
}

// A param describes an argument, be it an open size or one of the Params.
type param struct {
	Param
	length    expression
	inFormula bool
	operand   int // its number among the buffers and batches
}

type plan struct {
	variant   int
	index     int
	when      expression
	locals    []local // the constants, then the values
	constants int
	scratch   expression
	pageTile  expression
	tilesAt   int // how many locals come before $tiles is needed
	passes    []pass
}

// entries lists those of the passes, each once.
func (p *plan) entries() (entries []string) {
	for _, pass := range p.passes {
		if !slices.Contains(entries, pass.entry) {
			entries = append(entries, pass.entry)
		}
	}
	return entries
}

type local struct {
	name string
	expression
}

type pass struct {
	entry          string
	block, groups  expression
	args           []expression
	shared         expression
	maps           [][]expression
	repeats, idles bool
}

// An expression is a bound formula. The zero value is one that was left out.
type expression struct {
	text string
	eval formula.Func
}

func (e expression) present() bool { return e.eval != nil }

func (k *Kernel) program() (*program, error) {
	k.once.Do(func() { k.bound, k.err = newProgram(k) })
	return k.bound, k.err
}

func newProgram(k *Kernel) (*program, error) {
	p := &program{Kernel: k, id: int(programCount.Add(1)), reporter: k.report}
	for _, size := range k.Sizes {
		p.params = append(p.params, param{Param: Param{Name: size.Name}, inFormula: true})
	}
	declared := k.Params
	if k.Prints != nil {
		declared = append(slices.Clip(declared), Param{Name: "println", Form: Table, Access: Update})
	}
	for _, declared := range declared {
		p.params = append(p.params, param{Param: declared, operand: p.buffers})
		if declared.Form != Scalar {
			p.buffers++
		}
		p.paged = p.paged || declared.Form == Paged
	}
	b := p.newBinder()
	p.width = len(b.names)

	if len(k.Shape) > maxAxes {
		return nil, fmt.Errorf("bad descriptor: the shape has %d axes", len(k.Shape))
	}
	p.shape = b.bindAll(k.Shape)
	for _, rule := range k.Rules {
		p.rules = append(p.rules, b.bind(rule.Holds))
	}
	for i := range p.params {
		p.params[i].length = b.bind(cmp.Or(p.params[i].Length, "1"))
	}
	p.plans = make([][]plan, len(k.Variants))
	for v, variant := range k.Variants {
		p.derivations = append(p.derivations, b.bindSteps(variant.Steps))
		for _, declared := range slices.Concat(variant.Plans, k.Plans) {
			if b.choice = v; declared.Variants != nil {
				b.choice = slices.Index(declared.Variants, v)
			}
			if p.paged != (declared.PageTile != "") {
				return nil, errors.New("bad descriptor: a plan has a PageTile if, and only if, its kernel has batches")
			}
			if b.choice >= 0 {
				p.plans[v] = append(p.plans[v], b.bindPlan(v, len(p.plans[v]), declared, p.derivations[v]))
			}
		}
	}
	return p, b.err
}

func (p *program) newBinder() *binder {
	b := &binder{program: p, names: slices.Clone(builtinNames[:])}
	for _, param := range p.params {
		if param.Form != Scalar {
			param.Name = "" // its place holds its length, which formulas cannot name
		}
		b.names = append(b.names, param.Name)
	}
	return b
}

// A binder binds formulas to the names so far, and keeps the first error.
type binder struct {
	program *program
	names   []string
	choice  int // the variant's place among those that share the plan
	err     error
}

// choose replaces each list in braces by the variant's entry. It leaves a bad one for the parser to refuse.
func (b *binder) choose(text string) string {
	before, rest, _ := strings.Cut(text, "{")
	if list, after, ok := strings.Cut(rest, "}"); ok && b.choice <= strings.Count(list, "; ") {
		return before + strings.Split(list, "; ")[b.choice] + b.choose(after)
	}
	return text
}

func (b *binder) bind(text string) expression {
	text = b.choose(text)
	f, err := formula.Parse(text)
	var eval formula.Func
	if err == nil {
		eval, err = f.Bind(b.names)
	}
	if err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("bad descriptor: formula %q: %w", text, err))
		return expression{}
	}
	for _, name := range f.Names() {
		b.program.asksAligned = b.program.asksAligned || name == builtinNames[atAligned]
		if i := slices.Index(b.names, name) - atArgs; i >= 0 && i < len(b.program.params) {
			b.program.params[i].inFormula = true
		}
	}
	return expression{text, eval}
}

func (b *binder) bindOptional(text string) expression {
	if text == "" {
		return expression{}
	}
	return b.bind(text)
}

func (b *binder) bindAll(texts []string) (bound []expression) {
	for _, text := range texts {
		bound = append(bound, b.bind(text))
	}
	return bound
}

func (b *binder) bindPlan(variant, index int, declared Plan, d *derivation) plan {
	defer func(shared int) { b.names = b.names[:shared] }(len(b.names))
	p := plan{variant: variant, index: index, locals: d.locals(), constants: len(d.names) + len(declared.Constants)}
	b.names = append(b.names, d.names...)
	bindTile := func() {
		if !p.pageTile.present() {
			p.pageTile, p.tilesAt = b.bindOptional(declared.PageTile), len(p.locals)
		}
	}
	define := func(definition string) {
		name, text, _ := strings.Cut(b.choose(definition), "=")
		name = strings.TrimSpace(name)
		if strings.Contains(text, builtinNames[atTiles]) {
			bindTile()
		}
		p.locals = append(p.locals, local{name, b.bind(strings.TrimSpace(text))})
		b.names = append(b.names, "$"+name)
	}
	for _, constant := range declared.Constants {
		define(constant)
	}
	p.when = b.bindOptional(declared.When)
	for _, value := range declared.Values {
		define(value)
	}
	bindTile()
	p.scratch = b.bindOptional(declared.Scratch)
	for _, each := range declared.Passes {
		bound := pass{each.Entry, b.bind(each.Block), b.bind(each.Groups), b.bindAll(each.Args), b.bindOptional(each.Shared), nil, each.Repeats, each.Idles}
		for _, m := range each.Maps {
			bound.maps = append(bound.maps, b.bindAll(m[:]))
		}
		p.passes = append(p.passes, bound)
	}
	b.program.width = max(b.program.width, len(b.names))
	return p
}
