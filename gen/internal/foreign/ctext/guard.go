package ctext

import (
	"regexp"
	"slices"
	"strings"
)

// A guard is the #if by which a header keeps from being read twice.
type guard struct {
	macro       string // empty if there is none
	first, last int    // indexes of directives
	elses       []int  // its own, whose other branch is empty
}

// These match a condition, less its brackets, that holds until a macro is defined, and one that holds from then on.
var (
	untilDefined = regexp.MustCompile(`^(?:ifndef (\w+)|if (?:!|not) (?:defined )?(\w+)|if (?:defined )?(\w+) = = 0)$`)
	onceDefined  = regexp.MustCompile(`^(?:ifdef|if defined) (\w+)$`)
)

// findGuard looks for one around all of a file but its pragmas and includes.
func (u *Unit) findGuard() guard {
	all := slices.Clone(u.Directives)
	for i := 2; i < len(all); i++ {
		if all[i-2].opens() && all[i-1].Name == "pragma" && all[i].Name == "endif" { // a pragma for some compilers only
			all[i-2].Name, all[i].Name = "pragma", "pragma"
		}
	}
	first := slices.IndexFunc(all, Directive.opens)
	if first < 0 {
		return guard{}
	}
	words := slices.DeleteFunc(texts(all[first].Rest), func(text string) bool { return text == "(" || text == ")" })
	condition, start := all[first].Name+" "+strings.Join(words, " "), first
	match := untilDefined.FindStringSubmatch(condition)
	if match == nil && first+1 < len(all) && all[first+1].Name == "else" {
		match, start = onceDefined.FindStringSubmatch(condition), first+1
	}
	if match == nil {
		return guard{}
	}
	macro, defined, end := strings.Join(match[1:], ""), false, start+1
	for depth := 0; end < len(all) && (depth > 0 || all[end].Name != "endif" && !all[end].alternates()); end++ {
		switch d := all[end]; {
		case d.opens():
			depth++
		case d.Name == "endif":
			depth--
		case d.Name == "undef" && HasAt(d.Rest, 0, macro):
			defined = false
		case d.Name == "define" && HasAt(d.Rest, 0, macro) && depth == 0:
			defined = strings.Contains(condition, "def ") || slices.Contains(words, "defined") || Join(d.Rest[1:]) == "1"
		}
	}
	last := end
	if last < len(all) && all[last].Name == "else" {
		last++
	}
	if !defined || last >= len(all) || all[last].Name != "endif" ||
		len(u.Tokens) > 0 && (u.Tokens[0].Line < all[start].First || u.Tokens[len(u.Tokens)-1].Line > all[end].First) ||
		slices.ContainsFunc(slices.Concat(all[:first], all[last+1:]), func(d Directive) bool { return d.Name != "pragma" && d.Name != "include" }) {
		return guard{}
	}
	return guard{macro, first, last, []int{start, end}}
}

// holds reports whether a directive is one of the guard's or inside it.
func (g guard) holds(directive int) bool {
	return g.macro != "" && g.first <= directive && directive <= g.last
}
