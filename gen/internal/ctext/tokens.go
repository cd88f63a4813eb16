package ctext

import (
	"slices"
	"strings"
)

// Index finds the first token with one of the texts, or is -1.
func Index(tokens []Token, texts ...string) int {
	for i, t := range tokens {
		for _, text := range texts {
			if t.Text == text {
				return i
			}
		}
	}
	return -1
}

// Has reports whether a token has one of the texts.
func Has(tokens []Token, texts ...string) bool { return Index(tokens, texts...) >= 0 }

// HasAt reports whether there is a token at an index, with one of the texts.
func HasAt(tokens []Token, i int, texts ...string) bool {
	return 0 <= i && i < len(tokens) && slices.Contains(texts, tokens[i].Text)
}

// Join writes tokens out with no spaces but those between words.
func Join(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.IsName() && tokens[i-1].IsName() {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// Spell writes tokens out on one line, with a space where the source has any.
func Spell(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && !tokens[i-1].touches(t) {
			text.WriteByte(' ')
		}
		text.WriteString(strings.ReplaceAll(t.Text, "\n", " "))
	}
	return text.String()
}

func (t Token) touches(next Token) bool { return t.Line == next.Line && t.Col+len(t.Text) == next.Col }

var closers = map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}

// closing finds the token that closes the bracket at open, or is -1.
func closing(tokens []Token, open int) int {
	depth, opener := 0, tokens[open].Text
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Text {
		case opener:
			depth++
		case closers[opener]:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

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

// Expands reports whether tokens hold one of the words, or a macro that leads to one.
func Expands(tokens []Token, macros map[string][]Token, words ...string) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(tokens); len(queue) > 0; queue = queue[1:] {
		if text := queue[0].Text; slices.Contains(words, text) {
			return true
		} else if !seen[text] {
			seen[text], queue = true, append(queue, macros[text]...)
		}
	}
	return false
}
