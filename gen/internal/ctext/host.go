package ctext

import (
	"slices"
	"strings"
)

// WithoutHostCode blanks out the functions that nvcc would compile for the CPU,
// such as main and launch wrappers, since NVRTC refuses them. A function without
// __device__ stays if device code uses it.
func (u *Unit) WithoutHostCode() []Line {
	macros, decls := u.Macros(), u.Decls()
	host := map[string][]Decl{}
	var used []Token
	for _, d := range decls {
		// A leading macro call may be a declaration of its own.
		if d.Name == "" || Expands(d.Head, macros, "__device__", "__global__", "__constant__", "constexpr") ||
			len(d.Head) > 1 && d.Head[1].Text == "(" && macros[d.Head[0].Text] != nil {
			used = append(used, slices.DeleteFunc(slices.Clone(d.Tokens), func(t Token) bool { return t.Text == d.Name })...)
		} else {
			host[d.Name] = append(host[d.Name], d)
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
			used = append(used, d.Tokens...)
			return true
		})
	}
	lines := slices.Clone(u.Lines)
	for _, overloads := range host {
		for _, d := range overloads {
			for _, t := range d.Tokens {
				blank(lines, t)
			}
		}
	}
	for i := range lines {
		if lines[i] != u.Lines[i] {
			lines[i].Text = strings.TrimRight(lines[i].Text, " \t")
		}
	}
	return lines
}

func blank(lines []Line, t Token) {
	for piece := range strings.SplitSeq(t.Text, "\n") {
		text := &lines[t.Line].Text
		*text = (*text)[:t.Col] + strings.Repeat(" ", len(piece)) + (*text)[t.Col+len(piece):]
		t.Line, t.Col = t.Line+1, 0
	}
}
