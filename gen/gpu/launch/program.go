package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	atPairs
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
	"$units", "$maxBlock", "$maxShared", "$maxCluster", "$tensorCores", "$pairedMin", "$maxDynamic", "$aligned", "$scratchLimit", "$device", "$variant",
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
	overlaps  bool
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
