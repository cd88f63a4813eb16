package ctext

import "strings"

// A routine is a function or a macro, as far as it tells what becomes of an argument.
type routine struct {
	params [][]Token
	body   []Token
	macro  bool
}

type routines map[string][]routine

func (u *Unit) routines(decls []Decl) routines {
	all := routines{}
	for _, d := range decls {
		if d.Body != nil {
			all[d.Name] = append(all[d.Name], routine{params: d.Params, body: d.Body})
		}
	}
	for _, d := range u.Definitions() {
		if d.TakesArguments {
			all[d.Name] = append(all[d.Name], routine{d.Params, d.Body, true})
		}
	}
	return all
}

// param is empty if the routine has no named parameter there.
func (r routine) param(position int) (name string, declared []Token) {
	switch {
	case position >= len(r.params):
		return "", nil
	case r.macro:
		return Join(r.params[position]), nil
	}
	return Declared(r.params[position])
}

// An argument is a place in a call.
type argument struct {
	callee   string
	position int
}

// argumentAt finds the innermost call around a token, past casts. Its callee is empty if there is none.
func argumentAt(tokens []Token, at int) (found argument) {
	for i, depth := at-1, 0; i > 0 && !HasAt(tokens, i, ";", "{", "}"); i-- {
		switch text := tokens[i].Text; {
		case text == ")" || text == "]":
			depth++
		case depth > 0 && (text == "(" || text == "["):
			depth--
		case depth > 0:
		case text == "[":
			return argument{}
		case text == ",":
			found.position++
		case text == "(":
			if name := calleeBefore(tokens, i); name.IsName() && !strings.HasSuffix(name.Text, "_cast") {
				found.callee = name.Text
				return found
			}
			found.position = 0
		}
	}
	return argument{}
}

// calleeBefore gives the token before a bracket, or before the template arguments there.
func calleeBefore(tokens []Token, open int) Token {
	for i := open - 2; tokens[open-1].Text == ">" && i > 0 && !HasAt(tokens, i, ";", "{", "}"); i-- {
		if tokens[i].Text == "<" && closing(tokens, i) == open-1 {
			return tokens[i-1]
		}
	}
	return tokens[open-1]
}

// mentions lists where code has a name, other than as a member's.
func mentions(tokens []Token, name string) (places []int) {
	for i, t := range tokens {
		if t.Text == name && !HasAt(tokens, i-1, ".", "->") {
			places = append(places, i)
		}
	}
	return places
}
