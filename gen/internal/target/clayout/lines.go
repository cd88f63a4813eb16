// Package clayout tidies generated C as text, so that neither templates nor printers have to. It expects
// what they write: no block comments, and each brace of a block at the start or the end of its line.
package clayout

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Lines cuts text into statements, directives and comments, with no blank lines or indentation.
// It takes the first branch of each conditional that opens with one of holds.
func Lines(text string, holds []string) (lines []string) {
	type conditional struct{ settled, skipping bool }
	var open []conditional
	continued := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		keep := line != "" && !slices.Contains(open, conditional{true, true})
		switch last := len(open) - 1; {
		case strings.HasPrefix(line, "#if"):
			open = append(open, conditional{settled: slices.Contains(holds, line)})
			keep = keep && !open[last+1].settled
		case line == "#else" && open[last].settled:
			open[last].skipping, keep = true, false
		case line == "#endif":
			open, keep = open[:last], keep && !open[last].settled
		}
		if !keep {
			continue
		}
		if continued {
			line, lines = lines[len(lines)-1]+" "+line, lines[:len(lines)-1]
		}
		lines = append(lines, line)
		code := mask(line)
		continued = code != "" && code[0] != '#' && !strings.ContainsAny(code[len(code)-1:], ";{}")
	}
	return lines
}

// mask returns a line without its comment, and with its strings' contents blanked out.
func mask(line string) string {
	if !strings.ContainsAny(line, `"/`) {
		return line
	}
	code, quoted := []byte(line), false
	for i, c := range code {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
			code[i] = '.'
		case strings.HasPrefix(line[i:], "//"):
			return strings.TrimRight(string(code[:i]), " ")
		}
	}
	return string(code)
}

// Words lists the identifiers and numbers outside comments and strings.
func Words(lines ...string) (words []string) {
	for _, line := range lines {
		words = slices.AppendSeq(words, wordsOf(line))
	}
	return words
}

func wordsOf(line string) iter.Seq[string] { return strings.FieldsFuncSeq(mask(line), endsWord) }

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Functions cuts lines after each brace that closes a function.
func Functions(lines []string) (functions [][]string) {
	start, depth := 0, 0
	for i, line := range lines {
		code := mask(line)
		if depth += strings.Count(code, "{") - strings.Count(code, "}"); depth == 0 && code == "}" {
			functions, start = append(functions, lines[start:i+1:i+1]), i+1
		}
	}
	return functions
}

// split cuts code at a separator, where that is outside all brackets and strings.
func split(code, separator string) (parts []string) {
	start, depth := 0, 0
	for i, c := range []byte(mask(code)) {
		if depth += nesting(c); depth == 0 && c == separator[0] && strings.HasPrefix(code[i:], separator) {
			parts, start = append(parts, code[start:i]), i+len(separator)
		}
	}
	return append(parts, code[start:])
}

func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}
