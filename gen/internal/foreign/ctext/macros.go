package ctext

import (
	"slices"
	"sync"
)

// A Definition is a #define.
type Definition struct {
	Name           string
	TakesArguments bool
	Params         [][]Token
	Body           []Token
	First, Last    int // indexes of lines
	Conditional    bool
}

func (u *Unit) readDefinitions() (definitions []Definition) {
	for _, d := range u.Directives {
		if d.Name != "define" || len(d.Rest) == 0 {
			continue
		}
		found := Definition{Name: d.Rest[0].Text, Body: d.Rest[1:], First: d.First, Last: d.Last, Conditional: d.branch != 0}
		if HasAt(d.Rest, 1, "(") && d.Rest[0].touches(d.Rest[1]) {
			if end := closing(d.Rest, 1); end > 0 {
				found.TakesArguments, found.Params, found.Body = true, splitCommas(d.Rest[2:end]), d.Rest[end+1:]
			}
		}
		definitions = append(definitions, found)
	}
	return definitions
}

// Macros are a unit's #defines, under whatever conditions. They are safe for concurrent use.
type Macros struct {
	// Bodies gives the tokens that follow each macro's name, in all of its definitions.
	Bodies map[string][]Token

	definitions map[string][]Definition
	users       map[string][]string // the macros that mention a word
	leading     sync.Map            // for a word, the set of macros that lead to it
}

func (u *Unit) readMacros() *Macros {
	m := &Macros{Bodies: map[string][]Token{}, definitions: map[string][]Definition{}, users: map[string][]string{}}
	for _, d := range u.Definitions() {
		m.definitions[d.Name] = append(m.definitions[d.Name], d)
	}
	for _, d := range u.Directives {
		if d.Name == "define" && len(d.Rest) > 0 {
			name := d.Rest[0].Text
			m.Bodies[name] = append(m.Bodies[name], d.Rest[1:]...)
			for _, t := range d.Rest[1:] {
				m.users[t.Text] = append(m.users[t.Text], name)
			}
		}
	}
	return m
}

// outerNames lists what a macro mentions, less its parameters and its own variables.
func (m *Macros) outerNames(macro string) (names []string) {
	for _, d := range m.definitions[macro] {
		params := slices.Concat(d.Params...)
		names = append(names, slices.DeleteFunc(outerNames(d.Body), func(name string) bool { return Has(params, name) })...)
	}
	return names
}

// Expands reports whether tokens hold one of the words, or a macro that leads to one.
func Expands(tokens []Token, macros *Macros, words ...string) bool {
	return Has(tokens, words...) || slices.ContainsFunc(words, func(word string) bool {
		leading := macros.leadingTo(word)
		return len(leading) > 0 && slices.ContainsFunc(tokens, func(t Token) bool { return leading[t.Text] })
	})
}

func (m *Macros) leadingTo(word string) map[string]bool {
	if m.users[word] == nil {
		return nil
	} else if known, ok := m.leading.Load(word); ok {
		return known.(map[string]bool)
	}
	found := closure(m.users[word], func(name string) []string { return m.users[name] })
	m.leading.Store(word, found)
	return found
}

// closure is the set of some names and all that they lead to.
func closure(names []string, next func(name string) []string) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !found[name] {
			found[name], queue = true, append(queue, next(name)...)
		}
	}
	return found
}

func texts(tokens []Token) []string {
	all := make([]string, len(tokens))
	for i, t := range tokens {
		all[i] = t.Text
	}
	return all
}
