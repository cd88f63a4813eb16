package ctext

import (
	"cmp"
	"slices"
)

func (u *Unit) numberBranches() {
	open := []int{0}
	for i, d := range u.Directives {
		if len(open) > 1 && (d.alternates() || d.Name == "endif") {
			open = open[:len(open)-1]
		}
		if d.opens() || d.alternates() {
			open = append(open, i+1)
		}
		u.Directives[i].branch = open[len(open)-1]
	}
}

func (u *Unit) branchAt(line int) int {
	if after := u.directiveAt(line); after > 0 {
		return u.Directives[after-1].branch
	}
	return 0
}

// directiveAt is the index of the first directive on or after a line.
func (u *Unit) directiveAt(line int) int {
	i, _ := slices.BinarySearchFunc(u.Directives, line, func(d Directive, line int) int { return cmp.Compare(d.First, line) })
	return i
}

// readLive returns the tokens less those under #if 0, and less the brackets that the
// branches of one #if repeat, so that the rest pair up.
func (u *Unit) readLive() []Token {
	type group struct {
		starts []int // of its branches, in tokens
		dead   bool  // the first is under #if 0
	}
	tokens, next := slices.Clone(u.Tokens), 0
	var open []group
	for _, d := range u.Directives {
		for next < len(tokens) && tokens[next].Line < d.First {
			next++
		}
		last := len(open) - 1
		switch {
		case d.opens():
			open = append(open, group{[]int{next}, d.Name == "if" && Join(d.Rest) == "0"})
		case last >= 0 && d.alternates():
			open[last].starts = append(open[last].starts, next)
		case last >= maxNesting && d.Name == "endif":
			open = open[:last]
		case last >= 0 && d.Name == "endif":
			var branches [][]Token
			ends := slices.Concat(open[last].starts[1:], []int{next})
			for i, start := range open[last].starts {
				branches = append(branches, tokens[start:ends[i]])
			}
			if open[last].dead {
				clear(branches[0])
				branches = branches[1:]
			}
			dropRepeats(branches, "{")
			dropRepeats(branches, "(")
			open = open[:last]
		}
	}
	return pair(slices.DeleteFunc(tokens, func(t Token) bool { return t.Text == "" }))
}

// dropRepeats keeps what the first branch opens and the last closes, if all are alike in that.
func dropRepeats(branches [][]Token, opener string) {
	if len(branches) < 2 {
		return
	}
	closer := closers[opener]
	opens, closes := make([][]*Token, len(branches)), make([][]*Token, len(branches))
	for b, branch := range branches {
		for i, t := range branch {
			switch {
			case t.Text == opener:
				opens[b] = append(opens[b], &branch[i])
			case t.Text != closer:
			case len(opens[b]) > 0:
				opens[b] = opens[b][:len(opens[b])-1]
			default:
				closes[b] = append(closes[b], &branch[i])
			}
		}
		if len(opens[b]) != len(opens[0]) || len(closes[b]) != len(closes[0]) {
			return
		}
	}
	for b := 1; b < len(branches); b++ {
		for _, t := range slices.Concat(opens[b], closes[b-1]) {
			t.Text = ""
		}
	}
}
