package ctext

import (
	"slices"
	"strings"
	"sync"
)

// A routine is a function or a macro, as far as it tells what becomes of an argument.
type routine struct {
	params [][]Token
	use    func() Use // of its body
	macro  bool
}

type routines struct {
	named   map[string][]routine
	answers map[question]bool
	depth   int
}

// A question asks whether an argument is written or, if it names one, is passed on to a setter.
type question struct {
	argument
	byAddress bool
	setter    string
}

func (u *Unit) routines() *routines {
	all := &routines{named: map[string][]routine{}, answers: map[question]bool{}}
	add := func(name string, params [][]Token, body []Token, macro bool) {
		all.named[name] = append(all.named[name], routine{params, sync.OnceValue(func() Use { return UseIn(body) }), macro})
	}
	for _, d := range u.Decls() {
		if d.Body != nil {
			add(d.Name, d.Params, d.Body, false)
		}
	}
	for _, d := range u.Definitions() {
		if d.TakesArguments {
			add(d.Name, d.Params, d.Body, true)
		}
	}
	return all
}

// follow puts a question to each routine that its callee may be, once.
func (all *routines) follow(q question, holds func(routine) bool) bool {
	if _, asked := all.answers[q]; !asked && all.depth < maxNesting {
		all.answers[q] = false // for a routine that calls itself
		all.depth++
		all.answers[q] = slices.ContainsFunc(all.named[q.callee], holds)
		all.depth--
	}
	return all.answers[q]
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
	for i, depth := at-1, 0; i > max(0, at-maxLookBack) && !HasAt(tokens, i, ";", "{", "}"); i-- {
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
	for i := open - 2; tokens[open-1].Text == ">" && i > max(0, open-maxLookBack) && !HasAt(tokens, i, ";", "{", "}"); i-- {
		if tokens[i].Text == "<" && closing(tokens, i) == open-1 {
			return tokens[i-1]
		}
	}
	return tokens[open-1]
}
