// Package scope hands out identifiers that stay as near to the user's own as
// the target language allows.
package scope

import (
	"strconv"
	"strings"
)

// Names tracks the identifiers that are visible at a point of a function.
type Names struct {
	legal   func(wish string) string
	taken   map[string]bool
	next    map[string]int // by base, how many suffixes are known to be taken
	undo    []string       // the base of each step that next has made
	byOwner map[any]string
	open    []string // the taken names, in order
}

// New returns an empty scope. Legal changes a name that the language would not
// take, and must leave its own results alone.
func New(legal func(wish string) string) *Names {
	return &Names{legal: legal, taken: map[string]bool{}, next: map[string]int{}, byOwner: map[any]string{}}
}

// Declare gives owner a name that hides no other.
func (n *Names) Declare(owner any, wish string) string {
	if wish == "" || wish == "_" {
		wish = "unused"
	}
	base := n.legal(wish)
	name := base
	for n.taken[name] {
		n.undo = append(n.undo, base)
		n.next[base]++
		name = n.legal(strings.TrimSuffix(base, "_") + "_" + strconv.Itoa(n.next[base]+1))
	}
	n.taken[name], n.byOwner[owner] = true, name
	n.open = append(n.open, name)
	return name
}

// Of returns the name that owner was last given, or "".
func (n *Names) Of(owner any) string { return n.byOwner[owner] }

// Nested runs inside in a block, whose names are free again afterwards.
func (n *Names) Nested(inside func()) {
	names, steps := len(n.open), len(n.undo)
	inside()
	for _, name := range n.open[names:] {
		delete(n.taken, name)
	}
	for _, base := range n.undo[steps:] {
		n.next[base]--
	}
	n.open, n.undo = n.open[:names], n.undo[:steps]
}

// Alias gives owner a name that is declared elsewhere, and that legal never returns.
func (n *Names) Alias(owner any, name string) { n.byOwner[owner] = name }
