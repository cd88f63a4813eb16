package ctext

import (
	"slices"
	"strings"
)

// WithoutHostCode blanks out the functions and variables that nvcc would compile
// for the CPU, such as main and launch wrappers, since NVRTC refuses them. One
// without __device__ stays if it is the entry, or if device code uses it.
func (u *Unit) WithoutHostCode(entry string) []Line {
	lines := slices.Clone(u.Lines)
	for _, d := range u.hostDecls(u.Decls(), u.Macros(), entry) {
		// Its own tokens lack the brackets that branches repeat.
		for _, t := range u.Tokens[slices.Index(u.Tokens, d.Tokens[0]) : slices.Index(u.Tokens, d.Tokens[len(d.Tokens)-1])+1] {
			blank(lines, t)
		}
	}
	for i := range lines {
		if lines[i] != u.Lines[i] {
			lines[i].Text = strings.TrimRight(lines[i].Text, " \t")
		}
	}
	return lines
}

func (u *Unit) hostDecls(decls []Decl, macros map[string][]Token, entry string) []Decl {
	host := map[string][]Decl{}
	var used []Token
	if !slices.ContainsFunc(u.Kernels(), func(d Decl) bool { return d.Name == entry }) {
		used = []Token{{Text: entry}} // an option may define what marks it
	}
	for _, d := range decls {
		if name := d.hostName(macros); name != "" {
			host[name] = append(host[name], d)
		} else {
			used = append(used, d.uses()...)
		}
	}
	for seen := map[string]bool{}; len(used) > 0; used = used[1:] {
		name := used[0].Text
		if seen[name] {
			continue
		}
		seen[name], used = true, append(used, macros[name]...)
		host[name] = slices.DeleteFunc(host[name], func(d Decl) bool {
			if Expands(d.Tokens, macros, "<<<", "__host__") {
				return false
			}
			used = append(used, d.uses()...)
			return true
		})
	}
	return slices.DeleteFunc(slices.Clone(decls), func(d Decl) bool {
		return !slices.ContainsFunc(host[d.hostName(macros)], func(h Decl) bool { return h.Tokens[0] == d.Tokens[0] })
	})
}

// hostName is empty unless the declaration is of one function or variable, and
// not marked for the device.
func (d Decl) hostName(macros map[string][]Token) string {
	name, head := d.Name, d.Head
	if name == "" && d.Template == nil && len(splitCommas(d.Tokens)) == 1 {
		name, head = Declared(d.Tokens[:len(d.Tokens)-1])
		if Expands(head, macros, "(", "{", "const", "typedef", "using", "namespace", "struct", "class", "union", "enum") {
			return ""
		}
	}
	// A leading macro call may be a declaration of its own.
	if Expands(head, macros, "__device__", "__global__", "__constant__", "__shared__", "__managed__", "constexpr") ||
		len(head) > 1 && head[1].Text == "(" && macros[head[0].Text] != nil {
		return ""
	}
	return name
}

// uses lists a declaration's tokens, less its own name, members, parameters and local variables.
func (d Decl) uses() (used []Token) {
	own := map[string]bool{d.Name: true}
	for _, param := range d.Params {
		name, _ := Declared(param)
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

func blank(lines []Line, t Token) {
	for piece := range strings.SplitSeq(t.Text, "\n") {
		text := &lines[t.Line].Text
		*text = (*text)[:t.Col] + strings.Repeat(" ", len(piece)) + (*text)[t.Col+len(piece):]
		t.Line, t.Col = t.Line+1, 0
	}
}
