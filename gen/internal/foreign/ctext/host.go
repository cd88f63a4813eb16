package ctext

import (
	"slices"
	"strings"
)

// WithoutHostCode blanks out the functions and variables that nvcc would compile
// for the CPU, such as main and launch wrappers, since NVRTC refuses them. One
// without __device__ stays if it is the entry, or if device code uses it.
func (u *Unit) WithoutHostCode(entry string) *Unit {
	if u.Defines(entry) {
		return u.withoutHost()
	}
	return u.blankHostCode(entry) // an option may define what marks it
}

func (u *Unit) blankHostCode(entry string) *Unit {
	host, _ := u.splitHost(entry)
	inMacros := u.hostInMacros()
	if host == nil && inMacros == nil {
		return u
	}
	changed := map[int][]byte{}
	blank := func(tokens []Token) {
		for _, t := range tokens {
			for piece := range strings.SplitSeq(t.Text, "\n") {
				if changed[t.Line] == nil {
					changed[t.Line] = []byte(u.Lines[t.Line].Text)
				}
				copy(changed[t.Line][t.Col:], strings.Repeat(" ", len(piece)))
				t.Line, t.Col = t.Line+1, 0
			}
		}
	}
	for _, d := range host {
		// Its own tokens lack the brackets that branches repeat.
		blank(u.Tokens[indexAt(u.Tokens, d.Tokens[0]) : indexAt(u.Tokens, d.Tokens[len(d.Tokens)-1])+1])
	}
	for _, d := range inMacros {
		blank(d.Tokens)
		changed[d.Tokens[0].Line][d.Tokens[0].Col] = ';' // so that the macro still stands for whole declarations
	}
	lines := slices.Clone(u.Lines)
	for i, text := range changed {
		lines[i].Text = strings.TrimRight(string(text), " \t")
	}
	return Scan(lines)
}

// hostInMacros lists the host's functions in the bodies of macros that declare something for the device too.
// The call of any other macro can go as a whole.
func (u *Unit) hostInMacros() (host []Decl) {
	macros, reader := u.Macros(), newDeclReader(u.Macros())
	var mixed, unsure []string
	unmarked := u.made().unmarkedOnDevice()
	for _, call := range u.Decls() {
		if call.Name != "" || macros.Bodies[call.Tokens[0].Text] == nil || !Expands(call.Tokens, macros, append([]string{"struct", "class"}, deviceMarks...)...) {
			continue
		}
		made := u.made().byCall[call.Tokens[0]]
		names := texts(Before(call.Tokens, "{"))
		if mixed = append(mixed, names...); made == nil || slices.ContainsFunc(made, func(d Decl) bool { return unmarked[d.Tokens[0]] }) {
			unsure = append(unsure, names...)
		}
	}
	inner := func(name string) (next []string) {
		for _, d := range reader.declsOf(name) {
			if d.Name == "" && macros.Bodies[d.Tokens[0].Text] != nil {
				next = append(next, texts(d.Tokens)...)
			}
		}
		return next
	}
	mayBeUsed := closure(unsure, inner)
	for name := range closure(mixed, inner) {
		isParam := func(t Token) bool {
			return slices.ContainsFunc(macros.definitions[name], func(d Definition) bool { return Has(slices.Concat(d.Params...), t.Text) })
		}
		for _, d := range reader.declsOf(name) {
			mayBeMarked := len(d.Head) > 1 && isParam(d.Head[0]) && !HasAt(d.Head, 1, "*", "&", "#")
			if d.instantiates() || d.Name != "" && !Expands(d.Head, macros, deviceMarks...) && (Expands(d.Tokens, macros, "<<<") || !mayBeUsed[name] && !mayBeMarked) {
				host = append(host, d)
			}
		}
	}
	return host
}

// deviceMarks are the words by which nvcc lets device code use a function or variable.
var deviceMarks = []string{"__device__", "__global__", "__constant__", "__shared__", "__managed__", "constexpr"}

// splitHost sorts the declarations into the host's and the device's.
func (u *Unit) splitHost(entry string) (host, device []Decl) {
	decls, macros := u.Decls(), u.Macros()
	unmarked, onHost, used := map[string][]int{}, make([]bool, len(decls)), []string{entry}
	for i, d := range decls {
		if d.instantiates() { // the entry's name instantiates all that it needs
			onHost[i] = true
		} else if name := d.hostName(macros); name != "" {
			unmarked[name], onHost[i] = append(unmarked[name], i), true
		} else {
			used = append(used, texts(d.uses())...)
		}
	}
	closure(used, func(name string) []string {
		next := texts(macros.Bodies[name])
		for _, i := range unmarked[name] {
			if !Expands(decls[i].Tokens, macros, "<<<", "__host__") {
				onHost[i], next = false, append(next, texts(decls[i].uses())...)
			}
		}
		return next
	})
	for i, d := range decls {
		if onHost[i] {
			host = append(host, d)
		} else {
			device = append(device, d)
		}
	}
	return host, device
}

func (d Decl) instantiates() bool {
	at := Index(d.Tokens[:min(2, len(d.Tokens))], "template")
	return at >= 0 && (at == 0 || d.Tokens[0].Text == "extern") && !HasAt(d.Tokens, at+1, "<")
}

// hostName is empty unless the declaration is of one function or variable, and
// not marked for the device.
func (d Decl) hostName(macros *Macros) string {
	name, head := d.Name, d.Head
	if name == "" && d.Template == nil && len(splitCommas(d.Tokens)) == 1 {
		name, head = Declared(d.Tokens[:len(d.Tokens)-1])
		if Expands(head, macros, "(", "{", "const", "typedef", "using", "namespace", "struct", "class", "union", "enum") {
			return ""
		}
	}
	// A leading macro call may be a declaration of its own.
	if Expands(head, macros, deviceMarks...) ||
		len(head) > 1 && head[1].Text == "(" && macros.Bodies[head[0].Text] != nil {
		return ""
	}
	return name
}

// uses lists a declaration's tokens, less its own name, members, parameters and local variables.
func (d Decl) uses() (used []Token) {
	own := map[string]bool{d.Name: true}
	for _, name := range Names(d.Params) {
		own[name] = true
	}
	var qualified []Token // no local name hides these
	for i, t := range d.Tokens[:len(d.Tokens)-1] {
		before := d.Tokens[max(i-1, 0)]
		if slices.Contains(typeWords, before.Text) && HasAt(d.Tokens, i+1, "=", ";", ",", ")", "[") {
			own[t.Text] = true
		}
		if before.Text == "::" && t.Text != d.Name {
			qualified = append(qualified, t)
		} else if before.Text != "." && before.Text != "->" {
			used = append(used, t)
		}
	}
	return append(slices.DeleteFunc(used, func(t Token) bool { return own[t.Text] }), qualified...)
}
