package ctext

import "slices"

// A part is a stretch of source: a declaration or a macro with the comments above it, or what lies between those.
type part struct {
	from, to Token    // only their places count
	names    []string // it is needed if one of these is mentioned, and always if there are none
	mentions []string
	kernel   string // the one that it defines, whose namesakes it does not need
	nests    int    // 1 for the start of a namespace, and -1 for its end
}

// pasted stands for every name that ## could make.
const pasted = "##"

// An outline is a unit cut into parts.
type outline struct {
	parts  []part
	always []int
	byName map[string][]int
}

// Excerpt leaves out what some entries cannot need, given the
// names that are used from outside. It takes time in proportion to what is left.
func (u *Unit) Excerpt(entries, outside []string) *Unit {
	if slices.ContainsFunc(entries, func(entry string) bool { return !u.Defines(entry) }) {
		return u
	}
	o := u.outline()
	needed, names := slices.Clone(o.always), slices.Concat(entries, outside)
	for _, i := range needed {
		names = append(names, o.parts[i].mentions...)
	}
	seen := map[int]bool{}
	closure(names, func(name string) (next []string) {
		for _, i := range o.byName[name] {
			if !seen[i] {
				seen[i], needed, next = true, append(needed, i), append(next, o.parts[i].mentions...)
			}
		}
		return next
	})
	slices.Sort(needed)
	var lines []Line
	for i := 0; i < len(needed); i++ {
		from := o.parts[needed[i]].from
		for i+1 < len(needed) && needed[i+1] == needed[i]+1 {
			i++
		}
		lines = append(lines, u.between(from, o.parts[needed[i]].to)...)
	}
	return Scan(lines)
}

func (u *Unit) between(from, to Token) []Line {
	lines := slices.Clone(u.Lines[from.Line:to.Line])
	if to.Col > 0 {
		lines = append(lines, u.Lines[to.Line])
		lines[len(lines)-1].Text = lines[len(lines)-1].Text[:to.Col]
	}
	if len(lines) > 0 {
		lines[0].Text = lines[0].Text[from.Col:]
	}
	return lines
}

func (u *Unit) readOutline() *outline {
	all := slices.Clone(u.Tokens)
	for _, d := range u.Directives {
		all = append(append(all, d.Rest...), Token{Text: "#", Line: d.First}, Token{Line: d.Last, Col: len(u.Lines[d.Last].Text)})
	}
	slices.SortStableFunc(all, compare)
	o, next := &outline{byName: map[string][]int{}}, Token{}
	var open []string // for each namespace around a part, the name of its brackets
	add := func(p part) {
		if p.nests == 0 {
			p.mentions = mentioned(all[indexAt(all, p.from):indexAt(all, p.to)])
			if p.kernel != "" {
				p.mentions = slices.DeleteFunc(p.mentions, func(name string) bool { return name == p.kernel })
			}
		}
		if len(open) > 0 && (p.mentions != nil || p.nests > 0) {
			p.mentions = append(p.mentions, open[len(open)-1])
		}
		if p.nests > 0 {
			open = append(open, p.names[0])
		} else if p.nests < 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if p.names == nil {
			o.always = append(o.always, len(o.parts))
		}
		for _, name := range p.names {
			o.byName[name] = append(o.byName[name], len(o.parts))
		}
		o.parts, next = append(o.parts, p), p.to
	}
	for _, p := range u.optionalParts() {
		if compare(p.from, next) < 0 { // a macro inside a declaration
			continue
		}
		if before := indexAt(all, p.from) - 1; before >= 0 && !u.Joined[all[before].Line+1] && all[before].Line < p.from.Line {
			p.from = Token{Line: all[before].Line + 1}
		}
		if after := indexAt(all, p.to); p.to.Col > 0 && !u.Joined[p.to.Line+1] && (after == len(all) || all[after].Line > p.to.Line) {
			p.to = Token{Line: p.to.Line + 1}
		}
		if compare(next, p.from) < 0 && indexAt(all, next) == indexAt(all, p.from) && len(o.parts) > 0 {
			p.from = next
		} else if compare(next, p.from) < 0 {
			add(part{from: next, to: p.from})
		}
		add(p)
	}
	add(part{from: next, to: Token{Line: len(u.Lines)}})
	return o
}

func mentioned(tokens []Token) (names []string) {
	for i, t := range tokens {
		if t.IsName() {
			names = append(names, t.Text)
		} else if t.Text == "#" && HasAt(tokens, i+1, "#") && t.touches(tokens[i+1]) {
			names = append(names, pasted)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
