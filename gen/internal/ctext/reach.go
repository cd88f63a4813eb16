package ctext

import (
	"regexp"
	"slices"
)

// A Variable is one declarator of a declaration.
type Variable struct {
	Name        Token
	Type        []Token // all but its name and initialiser
	Initialised bool
}

// Declarators splits a statement, less its semicolon, into its variables.
func Declarators(statement []Token) (variables []Variable) {
	var plain, base []Token
	for i := 0; i < len(statement); i++ {
		switch text := statement[i].Text; {
		case slices.Contains(notFunctions, text) && Has(statement[i+1:min(i+2, len(statement))], "("):
			i = max(i, closing(statement, i+1))
		case text == "{" && Has(plain[max(len(plain)-2, 0):], "struct", "class", "union", "enum"):
			i = max(i, closing(statement, i))
		default:
			plain = append(plain, statement[i])
		}
	}
	for i, item := range splitCommas(plain) {
		end := Index(item, "=", "{")
		if end >= 0 {
			item = item[:end]
		}
		item = slices.Concat(base, item)
		name, rest := Declared(item)
		if name == "" {
			break
		}
		if i == 0 {
			base = rest
			if at := Index(rest, "*", "["); at >= 0 {
				base = rest[:at]
			}
		}
		variables = append(variables, Variable{Name: item[Index(item, name)], Type: rest, Initialised: end >= 0})
	}
	return variables
}

// Variables lists what the declarations define with one of the words, such as __constant__.
func Variables(decls []Decl, macros map[string][]Token, words ...string) (variables []Variable) {
	for _, d := range decls {
		if d.Name != "" || !Has(d.Tokens[len(d.Tokens)-1:], ";") {
			continue
		}
		for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
			if Expands(v.Type, macros, words...) && !Has(v.Type, "(") {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// names lists what other code may call the declaration.
func (d Decl) names() (names []string) {
	if d.Name != "" {
		if n := len(d.Head); n > 1 && d.Head[n-1].Text == "::" { // a method comes with its class
			return []string{d.Name, d.Head[n-2].Text}
		}
		return []string{d.Name}
	}
	for i, t := range d.Tokens[:max(Index(d.Tokens, "{"), 0)] {
		if Has([]Token{t}, "struct", "class", "union") && !Has(d.Tokens[min(i+2, len(d.Tokens)):min(i+3, len(d.Tokens))], ",", ">") {
			name := i + 1
			if slices.Contains(notFunctions, d.Tokens[name].Text) && d.Tokens[name+1].Text == "(" {
				name = min(max(closing(d.Tokens, name+1)+1, name), len(d.Tokens)-1)
			}
			names = append(names, d.Tokens[name].Text)
		}
	}
	if len(d.Tokens) > 2 && d.Tokens[0].Text == "using" {
		return []string{d.Tokens[1].Text}
	}
	for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
		names = append(names, v.Name.Text)
	}
	return names
}

// Reach gives the code that a function may run: its own, and that of the functions,
// classes and macros that it leads to by name. It also gives the names that this code uses.
func Reach(decls []Decl, macros map[string][]Token, function string) (code [][]Token, used map[string]bool) {
	byName := map[string][]Decl{}
	for _, d := range decls {
		for _, name := range d.names() {
			byName[name] = append(byName[name], d)
		}
	}
	if byName[function] == nil { // a macro defines it
		byName[function] = slices.DeleteFunc(slices.Clone(decls), func(d Decl) bool { return d.Name != "" || !Has(d.Tokens, function) })
	}
	used = map[string]bool{}
	for queue := []Token{{Text: function}}; len(queue) > 0; queue = queue[1:] {
		name := queue[0].Text
		if used[name] || !queue[0].isName() {
			continue
		}
		if used[name] = true; macros[name] != nil {
			code, queue = append(code, macros[name]), append(queue, macros[name]...)
		}
		for _, d := range byName[name] {
			if Variables([]Decl{d}, macros, "__device__", "__managed__", "__constant__", "__shared__") == nil {
				code, queue = append(code, d.Tokens), append(queue, d.uses()...)
			} else if at := Index(d.Tokens, "="); at >= 0 { // not its fellow declarators
				code, queue = append(code, d.Tokens[at:]), append(queue, d.Tokens[at:]...)
			}
		}
	}
	return code, used
}

// MayWrite is false only if the code plainly does no more than read the variable.
func (v Variable) MayWrite(code [][]Token) bool {
	references := slices.ContainsFunc(code, func(tokens []Token) bool {
		return Has(tokens[:max(Index(tokens, "{"), 0)], "&")
	})
	for _, tokens := range code {
		for i, t := range tokens {
			if t.Text != v.Name.Text {
				continue
			}
			end, axes := i+1, 0
			for end < len(tokens) && tokens[end].Text == "[" && closing(tokens, end) > 0 {
				end, axes = closing(tokens, end)+1, axes+1
			}
			for _, part := range v.Type {
				if part.Text == "[" {
					axes--
				}
			}
			before, after := Join(tokens[max(i-3, 0):i]), Join(tokens[end:min(end+3, len(tokens))])
			if axes < 0 || writtenBefore.MatchString(before) || writtenAfter.MatchString(after) ||
				references && i > 0 && Has(tokens[i-1:i], "(", ",") {
				return true
			}
		}
	}
	return false
}

var (
	writtenBefore = regexp.MustCompile(`(\+\+|--|[(,=)]&|&\w+=)\(?$`)
	writtenAfter  = regexp.MustCompile(`^\)?(\+\+|--|\.|([-+*/%&|^]|<<|>>)?=([^=]|$))`)
)

// Statics lists the static variables inside some code.
func Statics(code [][]Token) (variables []Variable) {
	for _, tokens := range code {
		for i := max(Index(tokens, "{"), 0) + 1; i < len(tokens); i++ {
			if rest := tokens[i:]; rest[0].Text == "static" {
				variables = append(variables, Declarators(rest[:max(Index(rest, ";"), 0)])...)
			}
		}
	}
	return slices.DeleteFunc(variables, func(v Variable) bool { return Has(v.Type, "(") })
}
