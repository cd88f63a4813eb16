package random

import (
	"fmt"
	"slices"
	"strings"
)

// A node is a piece of Go source.
type node struct {
	// kind is an expression's type, or one of the kinds below. A node can stand in for another of its kind.
	kind   string
	format string // with a %s for each part; a block has none
	parts  []*node
}

const (
	blockKind = "block"
	fixedKind = "" // nothing can stand in for it
)

func text(format string, parts ...*node) *node { return &node{fixedKind, format, parts} }
func block(statements ...*node) *node          { return &node{blockKind, "", statements} }

func (n *node) String() string {
	parts := make([]any, len(n.parts))
	for i, part := range n.parts {
		parts[i] = part
	}
	if n.kind == blockKind {
		return fmt.Sprintf(strings.Repeat("%s\n", len(parts)), parts...)
	}
	return fmt.Sprintf(n.format, parts...)
}

func (n *node) mentions(variable string) bool {
	return n.format == variable || slices.ContainsFunc(n.parts, func(part *node) bool { return part.mentions(variable) })
}

// reductions lists the trees that are one step simpler. Some are not valid Go.
func (n *node) reductions() (simpler []*node) {
	with := func(from, to int, parts ...*node) {
		simpler = append(simpler, &node{n.kind, n.format, slices.Replace(slices.Clone(n.parts), from, to, parts...)})
	}
	if n.kind == blockKind {
		for length := len(n.parts); length > 0; length /= 2 {
			for from := 0; from+length <= len(n.parts); from += length {
				with(from, from+length)
			}
		}
	}
	for i, part := range n.parts {
		standIn := part.kind
		if n.kind == blockKind {
			standIn = blockKind
		}
		for _, inner := range part.within(standIn) {
			with(i, i+1, inner)
		}
		for _, reduced := range part.reductions() {
			with(i, i+1, reduced)
		}
	}
	return simpler
}

func (n *node) within(kind string) (found []*node) {
	for _, part := range n.parts {
		if kind != fixedKind && part.kind == kind {
			found = append(found, part)
		}
		found = append(found, part.within(kind)...)
	}
	return found
}
