package random

import "fmt"

// Each run of a body has two cells of an atomic argument to itself. So every call has one right result, which shows
// a call that is lost, repeated or out of order.
const (
	cellsArg      = "cells: atomic [][2]uint32\n"
	cellsInKernel = "own := index()\n_ = own\n"
	cellsInJudge  = "var cells [1][2]uint32\nown := 0\n_, _ = cells, own\n"
)

func (w *writer) cell() *node { return text("&cells[own][%s]", w.index(2)) }

func (w *writer) atomicCall(t *goType, depth int) *node {
	name := pick(w.Rand, "Load", "Add", "Add", "Swap", "And", "Or", "CompareAndSwap")
	switch name {
	case "Load":
		return convert(typed(uint32Type, "atomicLoad(%s)", w.cell()), uint32Type, t)
	case "CompareAndSwap":
		old := pick(w.Rand, text("0"), text("atomicLoad(%s)", w.cell()))
		return convert(typed(boolType, "atomicCompareAndSwap(%s, %s, %s)", w.cell(), old, w.operand(uint32Type, depth)), boolType, t)
	}
	return convert(typed(uint32Type, "atomic"+name+"(%s, %s)", w.cell(), w.operand(uint32Type, depth)), uint32Type, t)
}

func (w *writer) atomicStatement() *node {
	return text(pick(w.Rand, "atomicStore", "atomicAdd")+"(%s, %s)", w.cell(), w.expression(uint32Type, 1))
}

// An update is a kind of accum: how a bin takes a value, and what it starts as.
type update struct{ format, identity string }

var updates = []update{
	{"%s += %s", "0"}, {"%s ^= %s", "0"}, {"%[1]s = max(%[1]s, %s)", "0"}, {"%[1]s = min(%[2]s, %[1]s)", "1<<64 - 1"},
	// These change one bit, lest all bins soon be alike.
	{"%s |= 1 << (%s %% 61)", "0"}, {"%s &= ^(1 << (%s %% 61))", "1<<64 - 1"},
}

func (u update) statement() string {
	return fmt.Sprintf(u.format, "digest[lastDigest%16]", "lastDigest") + "\n"
}
