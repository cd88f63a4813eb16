package ctext

import (
	"slices"
	"strings"
)

// A Doubt is a declaration that nvcc would not let device code use, or that device code does not name.
// It may yet be needed, as NVRTC takes unmarked code for the device's. So it goes only if it does not compile.
type Doubt struct {
	Name     string
	From, To Token  // places
	Body     *Token // where a function's would be a semicolon
}

// Needs is what some entries surely need of a unit.
type Needs struct {
	Doubts []Doubt // in order
	unit   *Unit
	names  map[string]bool
}

// Needs follows names from those that are used from outside.
func (u *Unit) Needs(outside []string) *Needs {
	decls, macros := u.Decls(), u.Macros()
	byName, needed, methods := map[string][]int{}, make([]bool, len(decls)), make([][]Doubt, len(decls))
	need := func(i int) []string {
		var sure []Token
		if needed[i] {
			return nil
		} else if needed[i], sure = true, decls[i].Tokens; decls[i].Name == "" {
			methods[i], sure = hostMethods(sure, macros, 0)
		}
		names, made := outerNames(sure), u.made().byCall[decls[i].Tokens[0]]
		if made != nil { // an argument may name a variable of the macro's own
			names = slices.DeleteFunc(names, func(name string) bool { return macros.definitions[name] == nil })
		}
		for _, d := range made {
			names = append(names, outerNames(d.Tokens)...)
		}
		return names
	}
	roots := slices.Clone(outside)
	for i, d := range decls {
		names, always := d.neededBy(macros)
		for _, made := range u.made().byCall[d.Tokens[0]] {
			own, _ := made.neededBy(macros)
			names = append(names, slices.DeleteFunc(own, func(name string) bool { return name == pasted })...)
		}
		for _, name := range names {
			byName[name] = append(byName[name], i)
		}
		if always {
			roots = append(roots, need(i)...)
		}
	}
	n := &Needs{unit: u, names: closure(roots, func(name string) []string {
		next := macros.outerNames(name)
		for _, i := range byName[name] {
			next = append(next, need(i)...)
		}
		return next
	})}
	for i, d := range decls {
		if needed[i] {
			n.Doubts = append(n.Doubts, methods[i]...)
		} else if len(d.Tokens) > 1 || d.Tokens[0].IsName() {
			n.Doubts = append(n.Doubts, d.doubt())
		}
	}
	return n
}

// neededBy lists the names whose mention makes a declaration needed, unless it is needed in any case.
func (d Decl) neededBy(macros *Macros) (names []string, always bool) {
	switch first := d.Tokens[0].Text; {
	case d.Name != "" && !isMarked(d.Head, macros):
		return nil, false
	case d.Name != "":
		return append(d.names(), pasted), d.Name == "operator" || macros.Bodies[d.Name] != nil
	case macros.Bodies[first] != nil && (len(d.Tokens) == 1 || HasAt(d.Tokens, 1, "(", ";", "{")): // what it declares is not known
		return nil, Expands(d.Tokens, macros, "__device__", "__constant__", "constexpr", "struct", "class")
	case first == "using" && !Has(d.Tokens, "="), first == "namespace", first == "static_assert", HasAt(d.Tokens, len(d.Tokens)-1, ")"), d.hostName(macros) != "":
		return nil, false
	case Has(Before(d.Tokens, "{"), "enum"):
		return mentioned(d.Tokens), false
	case Expands(d.Tokens, macros, deviceMarks...):
		return append(d.names(), pasted), false
	}
	return d.names(), false
}

// isMarked takes a word in capitals before the type for a macro of an option or an installed header, which may be a mark.
func isMarked(head []Token, macros *Macros) bool {
	return Expands(head, macros, deviceMarks...) || slices.ContainsFunc(head[:max(len(head)-1, 0)], func(t Token) bool {
		return len(t.Text) > 1 && t.IsName() && t.Text == strings.ToUpper(t.Text) && macros.Bodies[t.Text] == nil
	})
}

func (d Decl) doubt() Doubt {
	doubt := Doubt{Name: slices.Concat(d.names(), []string{d.Tokens[0].Text})[0], From: d.Tokens[0], To: d.Tokens[len(d.Tokens)-1].end()}
	if d.Body != nil {
		doubt.Body = &d.Body[0]
		if colon := Index(d.Tokens[:len(d.Tokens)-len(d.Body)], ":"); colon >= 0 && HasAt(d.Tokens, colon-1, ")", "noexcept") {
			doubt.Body = &d.Tokens[colon] // a constructor's initialisers
		}
	}
	return doubt
}

// hostMethods parts the unmarked methods of a class from the rest of it. Without them its layout is the same.
func hostMethods(class []Token, macros *Macros, depth int) (methods []Doubt, rest []Token) {
	open := Index(class, "{")
	if open < 1 || closing(class, open) < 0 || depth > maxNesting || !Has(class[:open], "struct", "class", "union") || Has(class[:open], "enum") {
		return nil, class
	}
	end, className := closing(class, open), Decl{Tokens: class}.names()
	rest = slices.Clone(class[:open+1])
	for members := class[open+1 : end]; len(members) > 0; {
		if HasAt(members, 0, "public", "private", "protected") {
			members = members[min(2, len(members)):]
			continue
		}
		var d Decl
		last := Index(members, ";", "{")
		if last >= 0 {
			last = d.readMember(members, last, className)
		}
		if last < 0 {
			return methods, slices.Concat(rest, members, class[end:])
		}
		if members = members[last+1:]; d.isHostMethod(macros) {
			methods = append(methods, d.doubt())
			continue
		}
		inner, sure := []Doubt(nil), d.Tokens
		if d.Name == "" {
			inner, sure = hostMethods(d.Tokens, macros, depth+1)
		}
		methods, rest = append(methods, inner...), append(rest, sure...)
	}
	return methods, append(rest, class[end:]...)
}

// readMember is read for the inside of a class, where a function may have nothing before its name.
func (d *Decl) readMember(tokens []Token, end int, className []string) int {
	if HasAt(tokens, 1, "(") && slices.Contains(className, tokens[0].Text) {
		d.Name = tokens[0].Text
	}
	return d.read(tokens, end)
}

// isHostMethod is false for what may be a data member, such as a pointer to a function or the call of a macro.
func (d Decl) isHostMethod(macros *Macros) bool {
	head := d.Tokens[:len(d.Tokens)-len(d.Body)]
	open, _ := Grouped(head)
	unsure := open >= 0 || d.Name == strings.ToUpper(d.Name) || slices.Contains(typeWords, d.Name) || !HasAt(head, len(head)-2, ")", "const", "noexcept")
	return d.Name != "" && (d.Body != nil || !unsure) && !isMarked(d.Head, macros) && !Expands(head, macros, "virtual", "override", "final", "default", "delete")
}
