package ir

import (
	"maps"
	"slices"
)

// SectorBytes is the least that a GPU fetches from its memory.
const SectorBytes = 32

// Parts are some of the fields and elements of a record. Nil is none.
type Parts struct {
	all   bool
	inner map[int]*Parts
}

var allParts = &Parts{all: true}

// With returns the union.
func (p *Parts) With(other *Parts) *Parts {
	switch {
	case other == nil || p != nil && p.all:
		return p
	case p == nil || other.all:
		return other
	}
	union := &Parts{inner: maps.Clone(p.inner)}
	for i, part := range other.inner {
		union.inner[i] = union.inner[i].With(part)
	}
	return union
}

// within gives the parts of a field or an element as those of the record around it.
func (p *Parts) within(i int) *Parts {
	if p == nil {
		return nil
	}
	return &Parts{inner: map[int]*Parts{i: p}}
}

// A Piece is a field or an element, at any depth.
type Piece struct {
	Type   *Type
	Offset int64
	Path   []int
}

// Of returns the piece of a record.
func (piece Piece) Of(record Expr) Expr {
	for _, i := range piece.Path {
		if record.Type().Kind == Array {
			record = &Index{X: record, At: Integer(Int, int64(i))}
		} else {
			record = &Select{X: record, Field: i}
		}
	}
	return record
}

// Pieces lists the parts of a record of type t, in the order of memory.
func (p *Parts) Pieces(t *Type) (pieces []Piece) {
	if p == nil {
		return nil
	} else if p.all {
		return []Piece{{Type: t}}
	}
	for _, i := range slices.Sorted(maps.Keys(p.inner)) {
		part, offset := t.Part(i)
		for _, piece := range p.inner[i].Pieces(part) {
			pieces = append(pieces, Piece{piece.Type, offset + piece.Offset, append([]int{i}, piece.Path...)})
		}
	}
	return pieces
}

// SkipSectors reports whether a buffer of records of type t may have a sector that holds none of the parts.
func (p *Parts) SkipSectors(t *Type) bool {
	pieces := p.Pieces(t)
	for i, piece := range pieces {
		next := pieces[0].Offset + t.Bytes
		if i+1 < len(pieces) {
			next = pieces[i+1].Offset
		}
		if next-piece.Offset-piece.Type.Bytes >= SectorBytes {
			return true
		}
	}
	return pieces == nil
}

// A Footprint is what a program may touch of the records in an argument.
type Footprint struct{ Used, Written *Parts }

// Footprints holds those of the arguments, by slot.
func (p *Program) Footprints() map[int]Footprint {
	f := tracer{read: map[*Var]*Parts{}, written: map[*Var]*Parts{}}
	for _, fn := range append(p.Funcs(), p.Stages()...) {
		var stmts []Stmt
		Walk(fn.Body, func(s Stmt) { stmts = append(stmts, s) })
		for _, s := range slices.Backward(stmts) { // so that a copy's uses come before its declaration
			f.stmt(s)
		}
	}
	footprints := map[int]Footprint{}
	for _, stage := range p.Stages() {
		for _, v := range stage.Params {
			if v.Role == Argument {
				footprints[v.Slot] = Footprint{f.read[v].With(f.written[v]), f.written[v]}
			}
		}
	}
	return footprints
}

// A tracer follows the parts of variables through copies and calls.
type tracer struct{ read, written map[*Var]*Parts }

func (f tracer) stmt(s Stmt) {
	switch s := s.(type) {
	case *Declare:
		if s.Value != nil {
			f.copied(s.Value, s.Var)
		}
	case *Assign:
		f.note(f.written, s.To, allParts)
		f.note(f.read, s.Value, allParts)
	case *Invoke:
		f.call(s.Func, s.Args)
	default:
		for _, e := range Exprs(s) {
			f.note(f.read, e, allParts)
		}
	}
}

func (f tracer) call(callee *Func, args []Expr) {
	for i, arg := range args {
		f.copied(arg, callee.Params[i])
	}
}

func (f tracer) copied(e Expr, to *Var) {
	if to.Of.IsScalar() {
		f.note(f.read, e, allParts)
	} else {
		f.note(f.read, e, f.read[to])
	}
}

// note adds some parts of e to those of the variable that it lies in.
func (f tracer) note(to map[*Var]*Parts, e Expr, parts *Parts) {
	switch e := e.(type) {
	case *Var:
		if e.Of.IsRecord() {
			to[e] = to[e].With(parts)
		} else {
			to[e] = allParts
		}
	case *Element:
		f.note(to, e.Memory, parts)
		f.note(f.read, e.At, allParts)
	case *Select:
		f.note(to, e.X, parts.within(e.Field))
	case *Index:
		if i, fixed := IntValue(e.At); fixed && i >= 0 && i < e.X.Type().Len.Max {
			f.note(to, e.X, parts.within(int(i)))
		} else {
			f.note(to, e.X, allParts)
			f.note(f.read, e.At, allParts)
		}
	case *Call:
		f.call(e.Func, e.Args)
	default:
		for _, operand := range Operands(e) {
			f.note(f.read, operand, allParts)
		}
	}
}
