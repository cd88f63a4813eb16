package ctext

import "slices"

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
func (v Variable) IsPointer() bool { return Has(Before(v.Type, "["), "*") }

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
	for i, item := range splitCommas(pair(plain)) {
		declarator := pair(slices.Concat(base, Before(item, "=", "{")))
		name, rest := Declared(declarator)
		if name == "" {
			break
		}
		if i == 0 {
			base = Before(rest[:min(len(rest), maxLookBack)], "*", "[")
		}
		variables = append(variables, Variable{Name: declarator[Index(declarator, name)], Type: rest, Initialised: Has(item, "=", "{")})
	}
	return variables
}

// variablesIn lists what the declarations define with one of the words, such as __constant__.
func (u *Unit) variablesIn(decls []Decl, words ...string) (variables []Variable) {
	for _, d := range decls {
		if d.Name != "" || !HasAt(d.Tokens, len(d.Tokens)-1, ";") {
			continue
		}
		for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
			if v.Scope = d.Scope; Expands(v.Type, u.Macros(), words...) && !Has(v.Type, "(") {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// Statements lists the stretches from a word up to the next semicolon.
func Statements(tokens []Token, word string) (statements [][]Token) {
	for start := Index(tokens, word); start >= 0; start = Index(tokens, word) {
		end := start + Index(tokens[start:], ";")
		if end < start {
			break
		}
		statements, tokens = append(statements, tokens[start:end]), tokens[end:]
	}
	return statements
}

// Statics lists the static variables inside some code.
func Statics(code [][]Token) (variables []Variable) {
	for _, tokens := range code {
		for _, statement := range Statements(tokens[min(max(Index(tokens, "{"), 0)+1, len(tokens)):], "static") {
			variables = append(variables, Declarators(statement)...)
		}
	}
	return slices.DeleteFunc(variables, func(v Variable) bool { return Has(v.Type, "(") })
}

// A Use is where some code mentions each name.
type Use struct {
	places     map[string][]mention
	references bool // whether a function takes or gives any
}

type mention struct {
	tokens []Token
	at     int
}

// UseIn reads some code.
func UseIn(code ...[]Token) Use {
	use := Use{places: map[string][]mention{}}
	for _, tokens := range code {
		use.references = use.references || Has(tokens[:max(Index(tokens, "{"), 0)], "&")
		for at, t := range tokens {
			if t.IsName() || t.Text[0] == '"' {
				use.places[t.Text] = append(use.places[t.Text], mention{tokens, at})
			}
		}
	}
	return use
}

// of lists the mentions of a name, other than as a member's.
func (use Use) of(name string) []mention {
	return slices.DeleteFunc(slices.Clone(use.places[name]), func(m mention) bool { return HasAt(m.tokens, m.at-1, ".", "->") })
}
