package ctext

import (
	"slices"
	"strings"
)

// A span is a range of tokens, with both of its ends.
type span struct{ from, to int }

// A block is a pair of braces, or all of the code.
type block struct {
	span
	isClass bool
}

// outerNames lists the names by which some code may mean something outside it.
// It leaves out members, and parameters and local variables where they are in scope.
func outerNames(code []Token) []string {
	code = pair(slices.Clone(code))
	scopes := localScopes(code)
	var outer []Token
	for i, t := range code {
		isLocal := slices.ContainsFunc(scopes[t.Text], func(s span) bool { return s.from <= i && i <= s.to })
		isMember := HasAt(code, i-1, ".") || HasAt(code, i-1, "->") && !HasAt(code, i-2, ")", "const", "noexcept")
		if HasAt(code, i-1, "::") || HasAt(code, i+1, "::") || !isLocal && !isMember {
			outer = append(outer, t)
		}
	}
	return mentioned(outer)
}

// localScopes tells, for each name that the code declares inside itself, where it means that.
func localScopes(code []Token) map[string][]span {
	scopes, blocks, start := map[string][]span{}, []block{{span: span{0, len(code)}}}, 0 // start is that of the current statement
	declare := func(names []int, in block) {
		for _, at := range names {
			scope := span{at, in.to}
			if in.isClass { // methods see later members
				scope.from = in.from
			}
			scopes[code[at].Text] = append(scopes[code[at].Text], scope)
		}
	}
	for i, t := range code {
		switch end, inner := closing(code, i), blocks[len(blocks)-1]; {
		case t.Text == "}" && inner.to == i:
			blocks = blocks[:len(blocks)-1]
		case end < 0:
		case t.Text == "{":
			blocks = append(blocks, block{span{i, end}, Has(code[start:i], "struct", "class", "union") && !Has(code[start:i], ")")})
		case t.Text == "(" && HasAt(code, i-1, "for"):
			declare(declaredAt(code, i+1), block{span: span{i, statementEnd(code, end)}})
		case t.Text == "<" && HasAt(code, i-1, "template"),
			t.Text == "(" && !HasAt(code, i-1, "if", "while", "switch", "constexpr") && HasAt(code, end+1, "{", "const", "noexcept"),
			t.Text == "(" && (len(blocks) == 1 || inner.isClass) && HasAt(code, end+1, ";", ":", "->") && i > start+1 && !Has(code[start:i], "=", "(", "return"):
			declare(paramsAt(code, i), block{span: span{i, statementEnd(code, end)}})
		}
		if HasAt(code, i, ";", "{", "}") || t.Text == ":" && HasAt(code, i-1, "public", "private", "protected") {
			if start = i + 1; len(blocks) > 1 {
				declare(declaredAt(code, start), blocks[len(blocks)-1])
			}
		}
	}
	return scopes
}

// paramsAt gives the indexes of the names in a list of parameters.
func paramsAt(code []Token, open int) (names []int) {
	at := open + 1
	for _, param := range splitCommas(code[at:closing(code, open)]) {
		if name, _ := Declared(param); name != "" {
			last := len(Before(param, "=")) - 1
			for param[last].Text != name {
				last--
			}
			names = append(names, at+last)
		}
		at += len(param) + 1
	}
	return names
}

// statementEnd finds the semicolon, or the end of the block, that comes next.
func statementEnd(code []Token, from int) int {
	next := Index(code[from:], ";", "{")
	if next < 0 {
		return len(code)
	}
	return max(from+next, closing(code, from+next))
}

// notTypes start statements that look like declarations.
var notTypes = strings.Fields("return else do case goto delete throw new using typedef")

// declaredAt gives the indexes of the variables that a statement declares, if it is a declaration.
func declaredAt(code []Token, at int) (names []int) {
	if at >= len(code) || !code[at].IsName() || slices.Contains(notTypes, code[at].Text) {
		return nil
	}
	first, inType := at, true // inType holds until a declarator's name
	for ; at < len(code) && at < first+maxLookBack && !HasAt(code, at, ";", ")", "}"); at++ {
		switch t := code[at]; {
		case inType && slices.Contains(notFunctions, t.Text) && HasAt(code, at+1, "("):
			at = max(at, closing(code, at+1))
		case inType && t.IsName() && at > first && !HasAt(code, at-1, "::", "struct", "class", "union", "enum") && HasAt(code, at+1, "=", ";", ",", "[", "(", "{", ":"):
			names, inType = append(names, at), false
		case inType && t.Text == "<" && closing(code, at) > 0, !inType && HasAt(code, at, "(", "["):
			at = max(at, closing(code, at))
		case inType && !t.IsName() && !HasAt(code, at, "::", "*", "&"):
			return names
		case t.Text == "{":
			if at = max(at, closing(code, at)); !HasAt(code, at+1, ",") {
				return names
			}
		case t.Text == ",":
			inType = true
		}
	}
	return names
}
