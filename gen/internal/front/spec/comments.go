package spec

import (
	"go/scanner"
	"go/token"
	"strings"
)

// Uncommented returns the lines of some Go that hold code, less their comments.
func Uncommented(code string) (lines []string) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	var kept strings.Builder
	next := 0
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if at := file.Offset(pos); tok == token.COMMENT {
			kept.WriteString(strings.TrimRight(code[next:at], " \t"))
			if next = at + len(text); strings.Contains(text, "\n") {
				kept.WriteString("\n")
			} else if rest := code[next:]; rest != "" && rest[0] > ' ' { // keep words apart
				kept.WriteString(" ")
			}
		}
	}
	for line := range strings.Lines(kept.String() + code[next:]) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
