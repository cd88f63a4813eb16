package ctext

import (
	"cmp"
	"slices"
	"strings"
)

// Index finds the first token with one of the texts, or is -1.
func Index(tokens []Token, texts ...string) int {
	return slices.IndexFunc(tokens, func(t Token) bool { return slices.Contains(texts, t.Text) })
}

// Before cuts tokens off at the first with one of the texts, if there is one.
func Before(tokens []Token, texts ...string) []Token {
	if at := Index(tokens, texts...); at >= 0 {
		return tokens[:at]
	}
	return tokens
}

// Has reports whether a token has one of the texts.
func Has(tokens []Token, texts ...string) bool { return Index(tokens, texts...) >= 0 }

// HasAt reports whether there is a token at an index, with one of the texts.
func HasAt(tokens []Token, i int, texts ...string) bool {
	return 0 <= i && i < len(tokens) && slices.Contains(texts, tokens[i].Text)
}

// Join writes tokens out on one line, with no spaces but those between words.
func Join(tokens []Token) string {
	return oneLine(tokens, func(a, b Token) bool { return !a.IsName() || !b.IsName() })
}

// Spell writes tokens out on one line, with a space where the source has any.
func Spell(tokens []Token) string { return oneLine(tokens, Token.touches) }

func oneLine(tokens []Token, touch func(a, b Token) bool) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && !touch(tokens[i-1], t) {
			text.WriteByte(' ')
		}
		text.WriteString(strings.ReplaceAll(t.Text, "\n", " "))
	}
	return text.String()
}

func (t Token) touches(next Token) bool { return t.Line == next.Line && t.Col+len(t.Text) == next.Col }

// end is the place after a token that is on one line.
func (t Token) end() Token { return Token{Line: t.Line, Col: t.Col + len(t.Text)} }

var closers = map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}

// pair matches the brackets of a new list, each kind by itself, for the sake of closing.
func pair(tokens []Token) []Token {
	const brackets = "([{<)]}>"
	var open [4][]int
	for i, t := range tokens {
		if tokens[i].span = 0; len(t.Text) != 1 {
			continue
		}
		switch kind := strings.IndexByte(brackets, t.Text[0]); {
		case kind < 0:
		case kind < len(open):
			open[kind] = append(open[kind], i)
		case len(open[kind%4]) > 0:
			stack := open[kind%4]
			at := stack[len(stack)-1]
			tokens[at].span, open[kind%4] = i-at, stack[:len(stack)-1]
		}
	}
	return tokens
}

// closing finds the token that closes the bracket at open, or is -1. The tokens must be a stretch of a paired list.
func closing(tokens []Token, open int) int {
	if end := open + tokens[open].span; end > open && end < len(tokens) {
		return end
	}
	return -1
}

// compare orders tokens by their places.
func compare(a, b Token) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col)) }

// indexAt finds the first token at or after a place.
func indexAt(tokens []Token, place Token) int {
	i, _ := slices.BinarySearchFunc(tokens, place, compare)
	return i
}

// maxNesting is as deep as namespaces and conditions are followed, which is as deep as C++ asks of compilers.
const maxNesting = 256

// maxLookBack is how many tokens before a name can tell what is done to it.
const maxLookBack = 256

// splitCommas cuts a list at the commas that stand outside brackets.
func splitCommas(tokens []Token) (items [][]Token) {
	start := 0
	for i := 0; i < len(tokens); i++ {
		if closers[tokens[i].Text] != "" {
			i = max(i, closing(tokens, i))
		} else if tokens[i].Text == "," {
			items, start = append(items, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		items = append(items, tokens[start:])
	}
	return items
}
