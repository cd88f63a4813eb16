package ctext

import "strings"

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// wordLength measures the token, comment or space that starts a text, which ends in a newline.
// What lacks its end runs as far as it could, so no byte is read twice.
func wordLength(text string) int {
	switch c := text[0]; {
	case strings.HasPrefix(text, "//"):
		return quotedLength(text, '\n')
	case strings.HasPrefix(text, "/*"):
		return lengthThrough(text, 2, "*/")
	case c == '"' || c == '\'':
		return quotedLength(text, c)
	case isLetter(c):
		return nameLength(text)
	case isDigit(c) || c == '.' && isDigit(text[1]):
		n := 1
		for isLetter(text[n]) || isDigit(text[n]) || text[n] == '.' || text[n] == '\'' && (isLetter(text[n+1]) || isDigit(text[n+1])) {
			n++
		}
		return n
	case c >= 0x80:
		return strings.IndexFunc(text, func(r rune) bool { return r < 0x80 })
	}
	for _, sign := range []string{"\\\n", "<<<", "::", "->"} {
		if strings.HasPrefix(text, sign) {
			return len(sign)
		}
	}
	return 1
}

// nameLength measures a name, or the raw string that it opens.
func nameLength(text string) int {
	const maxDelimiter = 16
	n := 1
	for isLetter(text[n]) || isDigit(text[n]) {
		n++
	}
	switch text[:n+1] {
	case `R"`, `LR"`, `uR"`, `UR"`, `u8R"`:
		delimiter, _, found := strings.Cut(text[n+1:min(n+2+maxDelimiter, len(text))], "(")
		if found && !strings.ContainsAny(delimiter, " )\\\n") {
			return lengthThrough(text, n+2+len(delimiter), ")"+delimiter+`"`)
		}
	}
	return n
}

func lengthThrough(text string, from int, end string) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(text) - 1
}

// quotedLength runs through a quote, or up to the end of the line, past those that are escaped.
func quotedLength(text string, quote byte) int {
	for n := 1; n < len(text)-1; n++ {
		switch c := text[n]; {
		case c == '\n':
			return n
		case c == quote:
			return n + 1
		case c == '\\' && (quote != '\n' || text[n+1] == '\n'):
			n++
		}
	}
	return len(text) - 1
}
