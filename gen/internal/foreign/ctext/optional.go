package ctext

import (
	"fmt"
	"slices"
	"strings"
)

// optionalParts lists, in order, what only its name can bring into use.
func (u *Unit) optionalParts() (parts []part) {
	classes := map[string]bool{}
	for _, d := range u.Decls() {
		for i, t := range d.Tokens {
			if d.Name == "" && HasAt(d.Tokens, i-1, "struct", "class", "union", "enum") && HasAt(d.Tokens, i+1, "{", ":") {
				classes[t.Text] = true
			}
		}
	}
	for _, d := range u.Decls() {
		names, last := d.plainNames(u.Macros()), d.Tokens[len(d.Tokens)-1]
		if made := u.madeNames(d); made != nil && u.standsAlone(d) {
			parts = append(parts, part{from: d.Tokens[0], to: last.end(), names: made})
			continue
		} else if names == nil || !u.standsAlone(d) {
			continue
		}
		if d.Name != "" && d.Scope != "" {
			names = append(names, d.Scope+d.Name)
		}
		if d.Name != "" && Expands(d.Head, u.Macros(), kernelWords...) {
			names = append(names, d.Signature())
		}
		kernel := d.Name
		if !u.isKernel(d) {
			kernel = ""
			names = append(names, pasted)
			for _, t := range slices.Concat(d.Params...) {
				if classes[t.Text] { // a library, or a loop over a range, may find it by its argument
					names = append(names, t.Text)
				}
			}
		}
		parts = append(parts, part{from: d.Tokens[0], to: last.end(), names: names, kernel: kernel})
	}
	parts = append(parts, u.namespaceParts()...)
	lastInclude := -1 // an installed header may test any macro
	for _, d := range u.Directives {
		if d.Name == "include" {
			lastInclude = d.First
		}
	}
	for _, d := range u.Definitions() {
		if d.First > lastInclude && !strings.HasPrefix(d.Name, "_") && !u.Joined[d.First] {
			parts = append(parts, part{from: Token{Line: d.First}, to: Token{Line: d.Last + 1}, names: []string{d.Name, pasted}})
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return compare(a.from, b.from) })
	return parts
}

// namespaceParts lists the brackets of namespaces. What is inside needs them, and a mention of the namespace needs its first.
func (u *Unit) namespaceParts() (parts []part) {
	tokens, seen := u.live(), map[overloadKey]bool{}
	for _, n := range u.namespaces() {
		end := closing(tokens, n.open)
		if end < 0 || !HasAt(tokens, n.open-2, "namespace") || n.open > 2 && !HasAt(tokens, n.open-3, ";", "{", "}") ||
			u.directiveAt(tokens[n.open-2].Line) != u.directiveAt(tokens[n.open].Line) {
			continue
		}
		key, names := overloadKey{n.scope, u.branchAt(tokens[end].Line)}, []string{fmt.Sprint("{", n.open)}
		if key.branch != u.branchAt(tokens[n.open].Line) {
			continue
		}
		if !seen[key] {
			seen[key], names = true, append(names, tokens[n.open-1].Text, pasted)
		}
		parts = append(parts, part{from: tokens[n.open-2], to: tokens[n.open].end(), names: names, nests: 1},
			part{from: tokens[end], to: tokens[end].end(), names: names, nests: -1})
	}
	return parts
}

// plainNames is nil unless a declaration is surely that of a function, a class, a type's alias or variables, and no more.
func (d Decl) plainNames(macros *Macros) []string {
	tokens := d.Tokens
	if HasAt(tokens, 0, "template") && HasAt(tokens, 1, "<") {
		tokens = tokens[max(closing(tokens, 1), 0)+1:]
		if d.Template == nil { // a specialisation
			return nil
		}
	}
	library, _, _ := strings.Cut(d.Scope, "::")
	head := tokens[:max(Index(tokens, "{", "=", ";"), 0)]
	if d.Name != "" {
		head = d.Head
	}
	if len(head) == 0 || slices.Contains([]string{"std", "cuda", "cub", "thrust"}, library) ||
		Expands(head, macros, ";", "{", "}", "operator", "template", "namespace", "enum", "_Pragma") ||
		head[0].Text == strings.ToUpper(head[0].Text) && macros.Bodies[head[0].Text] == nil { // an installed header's macro
		return nil
	}
	switch {
	case d.Name != "":
		if d.Name == "operator" || HasAt(head, len(head)-1, "::", "~") || macros.Bodies[d.Name] != nil {
			return nil
		}
		return []string{d.Name}
	case HasAt(head, 0, "struct", "class", "union") && (len(head) == 2 || HasAt(head, 2, ":")):
		if !HasAt(tokens, len(tokens)-2, "}") || Has(tokens, "friend") {
			return nil
		}
		return []string{head[1].Text}
	case HasAt(head, 0, "using") && len(head) == 2:
		return []string{head[1].Text}
	case Has(head, "(", "::", "<", "using", "struct", "class", "union"):
		return nil
	}
	var names []string
	for _, v := range Declarators(tokens[:len(tokens)-1]) {
		if macros.Bodies[v.Name.Text] != nil {
			return nil
		}
		names = append(names, v.Name.Text)
	}
	return names
}

// standsAlone reports whether the directives in and before a declaration mean the same to the rest of the file without it.
func (u *Unit) standsAlone(d Decl) bool {
	first, last := d.Tokens[0], d.Tokens[len(d.Tokens)-1]
	from, to := u.directiveAt(first.Line), u.directiveAt(last.Line)
	if before := indexAt(u.Tokens, first) - 1; from > 0 && u.Directives[from-1].Name == "pragma" &&
		(before < 0 || u.Tokens[before].Line < u.Directives[from-1].First) {
		return false
	}
	depth := 0
	for _, inner := range u.Directives[from:to] {
		switch {
		case inner.opens():
			depth++
		case inner.Name == "endif" && depth > 0:
			depth--
		case inner.alternates() && depth > 0, inner.Name == "pragma" && HasAt(inner.Rest, 0, "unroll", "nounroll"):
		default:
			return false
		}
	}
	return depth == 0
}
