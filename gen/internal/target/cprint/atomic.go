package cprint

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A Merger spells the way in which the bins of an accum argument are updated.
type Merger struct {
	merge   ir.Merge
	of      *ir.Type
	printer *Printer
}

// Merger returns that for bins of a type.
func (p *Printer) Merger(merge ir.Merge, of *ir.Type) Merger { return Merger{merge, of, p} }

func (p *Printer) binsOf(memory *ir.Var) Merger { return p.Merger(memory.Merge, memory.Of) }

// Name is a word such as add or max.
func (m Merger) Name() string { return m.merge.String() }

// Suffix ends the name of a helper for the bins.
func (m Merger) Suffix() string { return m.Name() + "_" + m.of.Suffix }

// IsIdempotent is that of the merge.
func (m Merger) IsIdempotent() bool { return m.merge.IsIdempotent() }

// Carries reports whether the bins keep what their additions round away.
func (m Merger) Carries() bool { return m.merge == ir.Add && m.of == ir.Float32 }

// Identity is the value that changes no bin.
func (m Merger) Identity() string {
	if m.merge == ir.Add {
		return "0"
	}
	return m.printer.expr(m.merge.Identity(m.of))
}

// Join merges two values.
func (m Merger) Join(a, b string) string {
	switch m.merge.Operator() {
	case token.ADD:
		return Concrete(m.of).Sum(a, b)
	case token.ILLEGAL:
		return fmt.Sprintf("kg_%s(%s, %s)", m.Suffix(), a, b)
	}
	return fmt.Sprintf("%s %s %s", a, m.merge.Operator(), b)
}

func (p *Printer) accumulate(s *ir.Accumulate) {
	memory := s.To.Memory
	suffix, name, at := p.binsOf(memory).Suffix(), p.names.Of(memory), p.expr(s.To.At)
	switch n, _ := ir.IntValue(s.Value); {
	case p.Space(memory) != Tally:
		p.line("kg_merge_%s(%s, %s, %s);", suffix, name, at, p.expr(s.Value))
	case n == 1 && memory.Of.Bytes == 4 && memory.Merge == ir.Add:
		p.line("kg_count_%s(%s, %s);", suffix, name, at)
	default:
		p.line("kg_accumulate_%s(%s, %s, %s);", suffix, name, at, p.expr(s.Value))
	}
}

// latest owns the variable that holds the address of an item's last atomic call.
type latest struct{}

func (p *Printer) declareLatest(body []ir.Stmt) {
	if ir.Any(body, func(s ir.Stmt) bool { _, ok := s.(*ir.Atomic); return ok }) {
		p.line("kg_latest %s = 0;", p.names.Declare(latest{}, "latest"))
	}
}

func (p *Printer) atomic(s *ir.Atomic) {
	args := append([]string{"&" + p.names.Of(latest{}), "&" + p.element(s.On)}, p.exprs(s.Args)...)
	call := fmt.Sprintf("kg_%s%s_%s(%s);", ir.AtomicPrefix, s.Op, p.stored(s.On.Memory).Suffix(), strings.Join(args, ", "))
	if s.Result != nil {
		call = fmt.Sprintf("%s %s = %s", p.Type(s.Result.Of), p.names.Declare(s.Result, s.Result.Name), call)
	}
	p.line("%s", call)
}
