package ctext

import (
	"slices"
	"strings"
)

// A Decl is a declaration outside any function or class.
type Decl struct {
	Tokens []Token
	Scope  string // its namespaces, as in "a::b::"
	// The rest is set for a function.
	Name             string
	Head             []Token // what stands before its name
	Template, Params [][]Token
	Body             []Token
}

// A namespace is one pair of its brackets.
type namespace struct {
	scope string
	open  int // an index of the live tokens
}

// read takes a declaration whose head ends at a token, and returns its last token.
func (d *Decl) read(tokens []Token, end int) int {
	d.readHead(tokens[:end])
	for tokens[end].Text == "{" {
		open := end
		if end = closing(tokens, open); end < 0 {
			return -1
		} else if d.Name != "" && !HasAt(tokens, end+1, "{", ",") { // else a member's initialiser
			d.Body = tokens[open : end+1]
			break
		} else if HasAt(tokens, 1, "(") && closing(tokens, 1) == open-1 { // a macro that stands for a function's head
			break
		}
		next := Index(tokens[end:], ";", "{")
		if next < 0 {
			return -1
		}
		end += next
	}
	d.Tokens = tokens[:end+1]
	return end
}

// notFunctions are followed by brackets, as a function's name is.
var notFunctions = []string{"__launch_bounds__", "__attribute__", "__align__", "alignas", "__declspec", "decltype", "noexcept", "__cluster_dims__", "__maxnreg__"}

// readHead finds the template parameters and, if it is a function, its name and parameters.
func (d *Decl) readHead(head []Token) {
	if at := Index(head, "template"); at >= 0 && at+1 < len(head) && head[at+1].Text == "<" {
		if end := closing(head, at+1); end > 0 {
			d.Template, head = splitCommas(head[at+2:end]), head[end+1:]
		}
	}
	operator, angle := Index(head, "operator"), Index(head, "<")
	for i := 0; i < len(head); i++ {
		switch text := head[i].Text; {
		case text == "typedef" || text == "using" || text == "=" && (operator < 0 || operator > i):
			d.Name = ""
			return
		case text == ":" || text == "->":
			return
		case text == "(" && closing(head, i) > 0:
			end := closing(head, i)
			// The last list counts, since macros may stand before the name.
			switch {
			case i > 1 && !slices.Contains(notFunctions, head[i-1].Text) && head[i-1].IsName():
				d.Name, d.Head, d.Params = head[i-1].Text, head[:i-1], splitCommas(head[i+1:end])
			case 0 <= operator && operator < i:
				d.Name, d.Head = "operator", head[:operator]
			case 1 < angle && angle < i && head[i-1].Text == ">": // a specialisation
				d.Name, d.Head, d.Params = head[angle-1].Text, head[:angle-1], splitCommas(head[i+1:end])
			}
			i = end
		}
	}
	if len(d.Params) == 1 && Join(d.Params[0]) == "void" {
		d.Params = nil
	}
}

var typeWords = strings.Fields("void bool char short int long float double signed unsigned const volatile typename class " +
	"restrict __restrict __restrict__")

// Declared splits a parameter into its name, which may be empty, and the rest. It drops a default.
func Declared(param []Token) (name string, rest []Token) {
	param = Before(param, "=")
	at := len(param) - 1
	if open, end := Grouped(param); open >= 0 {
		at = end - 1
	}
	if bracket := Index(param[:at+1], "["); bracket >= 0 {
		at = bracket - 1
	}
	if at < 1 || !param[at].IsName() || slices.Contains(typeWords, param[at].Text) || param[at-1].Text == "::" {
		return "", param
	}
	return param[at].Text, pair(slices.Concat(param[:at], param[at+1:]))
}

// Names lists those of some parameters, with an empty one for each that has none.
func Names(params ...[][]Token) (names []string) {
	for _, param := range slices.Concat(params...) {
		name, _ := Declared(param)
		names = append(names, name)
	}
	return names
}

// Grouped finds the brackets around a declarator, as in float (*p)[3] and void (*f)(int), or gives -1.
func Grouped(declaration []Token) (open, end int) {
	for i := 0; i < len(declaration) && declaration[i].Text != "["; i++ {
		if closers[declaration[i].Text] == "" {
			continue
		}
		end := closing(declaration, i)
		if declaration[i].Text == "(" && HasAt(declaration, i+1, "*", "&") && end > 0 && HasAt(declaration, end+1, "[", "(") {
			return i, end
		}
		i = max(i, end)
	}
	return -1, -1
}

// ParamTypes spells a function's parameters without their names.
func (d Decl) ParamTypes() (types []string) {
	for _, param := range d.Params {
		_, rest := Declared(param)
		types = append(types, Spell(rest))
	}
	return types
}
