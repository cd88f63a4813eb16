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
	Scope       string // its namespaces, as in "a::b::"
}

// IsConst reports whether the variable itself cannot change.
func (v Variable) IsConst() bool { return Has(v.Type, "const", "constexpr") && !v.IsPointer() }

// IsPointer reports whether the variable is a pointer, or an array of them.
func (v Variable) IsPointer() bool {
	end := Index(v.Type, "[")
	return Has(v.Type, "*") && (end < 0 || Has(v.Type[:end], "*"))
}

// Declarators splits a statement, less its semicolon, into its variables.
func Declarators(statement []Token) (variables []Variable) {
	var plain, base []Token
	for i := 0; i < len(statement); i++ {
		switch text := statement[i].Text; {
		case slices.Contains(notFunctions, text) && HasAt(statement, i+1, "("):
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
		if d.Name != "" || !HasAt(d.Tokens, len(d.Tokens)-1, ";") {
			continue
		}
		for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
			if v.Scope = d.Scope; Expands(v.Type, macros, words...) && !Has(v.Type, "(") {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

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
			before, after := Join(tokens[max(i-3, 0):i]), Join(tokens[end:min(end+3, len(tokens))])
			if axes < v.object().axes || writtenBefore.MatchString(before) || writtenAfter.MatchString(after) ||
				references && HasAt(tokens, i-1, "(", ",") {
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
