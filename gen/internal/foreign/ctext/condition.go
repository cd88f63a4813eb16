package ctext

import (
	"slices"
	"strings"
)

// A chain is an #if with its other branches.
type chain struct {
	tested  []Token // the macros that its conditions name
	matters bool    // a branch holds code, or defines a macro, that is needed
	forGPU  bool    // it, or one around it, tests what the CUDA compiler is or compiles for
	errors  []Directive
}

// chains lists them in the order of their starts.
func (n *Needs) chains() (all []*chain) {
	var open []*chain
	matters := func() {
		for i := len(open) - 1; i >= 0 && !open[i].matters; i-- {
			open[i].matters = true
		}
	}
	tokens, doubts := n.unit.live(), n.Doubts
	for _, d := range n.unit.Directives {
		for ; len(tokens) > 0 && tokens[0].Line < d.First; tokens = tokens[1:] {
			for len(doubts) > 0 && compare(doubts[0].To, tokens[0]) <= 0 {
				doubts = doubts[1:]
			}
			if tokens[0].Text != ";" && (len(doubts) == 0 || compare(tokens[0], doubts[0].From) < 0) {
				matters()
			}
		}
		if d.opens() {
			c := &chain{forGPU: len(open) > 0 && open[len(open)-1].forGPU}
			all, open = append(all, c), append(open, c)
		}
		if len(open) == 0 {
			continue
		}
		switch c := open[len(open)-1]; {
		case d.tests():
			c.tested = append(c.tested, d.Tested()...)
			c.forGPU = c.forGPU || slices.ContainsFunc(d.Tested(), func(t Token) bool { return strings.HasPrefix(t.Text, "__CUDA") && t.Text != "__CUDACC__" })
		case d.Name == "endif":
			open = open[:len(open)-1]
		case d.Name == "define" && len(d.Rest) > 0 && n.names[d.Rest[0].Text]:
			matters()
		case d.Name == "error" && !strings.HasSuffix(n.unit.Lines[d.First].Text, includeNote):
			c.errors = append(c.errors, d)
		}
	}
	return all
}

// Switches lists the conditions on macros which the source does not settle, and which choose among code that is needed.
// Each is a macro's name. Those that compilers define are left out.
func (n *Needs) Switches() (switches []Token) {
	u, settled := n.unit, map[string]bool{}
	for i, d := range u.Directives {
		// A default, under #ifndef, leaves the value open. A guard has none.
		if d.Name == "define" && len(d.Rest) > 0 && (i == 0 || len(d.Rest) == 1 || !u.Directives[i-1].opens() || !Has(u.Directives[i-1].Rest, d.Rest[0].Text)) {
			settled[d.Rest[0].Text] = true
		}
	}
	for _, c := range n.chains() {
		if c.matters {
			switches = append(switches, c.tested...)
		}
	}
	slices.SortFunc(switches, compare)
	return slices.DeleteFunc(switches, func(t Token) bool { return t.Text[0] == '_' || settled[t.Text] })
}

// A HostError is an #error whose conditions decide nothing for the code that is needed.
type HostError struct {
	Directive
	Tested []string
}

// HostErrors lists them.
func (n *Needs) HostErrors() (errors []HostError) {
	decisive := map[string]bool{}
	for _, t := range n.Switches() {
		decisive[t.Text] = true
	}
	for _, c := range n.chains() {
		if c.matters || c.forGPU || c.tested == nil || slices.ContainsFunc(c.tested, func(t Token) bool { return n.names[t.Text] || decisive[t.Text] }) {
			continue
		}
		for _, d := range c.errors {
			errors = append(errors, HostError{d, mentioned(c.tested)})
		}
	}
	return errors
}
