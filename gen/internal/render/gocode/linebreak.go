package gocode

import (
	"bytes"
	"go/scanner"
	"go/token"
	"strings"
)

const lineWidth, tabWidth = 120, 4

// nesting is what a bracket in a formula adds to the cost of the gaps after it.
var nesting = [256]int{'(': 3, ')': -3, '{': 9, '}': -9}

// A gap is a place where a line of Go may be broken.
type gap struct {
	at, cost int
	inString bool
}

// breakLines breaks the lines of formatted Go that are too long, and leaves their indentation to gofmt.
func breakLines(text []byte) []byte {
	var out bytes.Buffer
	for line := range bytes.Lines(text) {
		code := bytes.TrimLeft(line, "\t")
		room := lineWidth - tabWidth*(len(line)-len(code))
		if len(code)-len("\n") <= room {
			out.Write(line)
			continue
		}
		room = max(room, lineWidth/3)
		start := 0
		for left := gaps(code); len(left) > 0 && len(code)-start > room; {
			i := bestGap(left, start, room-len(`"" +`))
			out.Write(code[start:left[i].at])
			if left[i].inString {
				out.WriteString("\" +\n\"")
			} else {
				out.WriteString("\n")
			}
			if start == 0 {
				room -= 2 * tabWidth
			}
			start, left = left[i].at, left[i+1:]
		}
		out.Write(code[start:])
	}
	return out.Bytes()
}

// bestGap picks the last of the cheapest gaps that fit, but rather none that leaves the line nearly empty.
func bestGap(gaps []gap, start, room int) (best int) {
	for i := 1; i < len(gaps) && gaps[i].at-start <= room; i++ {
		if gaps[i].cost <= gaps[best].cost || gaps[best].at-start < room/4 && gaps[i].inString == gaps[best].inString {
			best = i
		}
	}
	return best
}

// gaps finds the ends of commas and binary operators, and the like in strings. The tighter they bind, the more they cost.
func gaps(code []byte) (found []gap) {
	const bracket, quotes = token.HighestPrec, 1000
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, code, nil, 0)
	depth, afterOperand := 0, false
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		end := file.Offset(pos) + len(tok.String())
		switch {
		case tok == token.LPAREN || tok == token.LBRACK || tok == token.LBRACE:
			depth += bracket
		case tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE:
			depth -= bracket
		case (tok == token.COMMA || tok.Precedence() > 0 && afterOperand) && end < len(code)-len("\n"):
			found = append(found, gap{at: end, cost: depth + tok.Precedence()})
		case tok == token.STRING:
			cost := quotes
			for i := 1; i < len(text)-len(` "`); i++ {
				cost += nesting[text[i]]
				if text[i] == ' ' && strings.ContainsAny(text[i-1:i], ",;&|") {
					found = append(found, gap{file.Offset(pos) + i + 1, cost, true})
				} else if text[i] == ' ' {
					found = append(found, gap{file.Offset(pos) + i + 1, cost + 2, true})
				}
			}
		}
		afterOperand = tok.IsLiteral() || tok == token.RPAREN || tok == token.RBRACK
	}
	return found
}

// wrap breaks prose into lines that fit a comment. None starts with +build, which Go would take for a constraint.
func wrap(text string) []string {
	const width = 96
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && (len(lines[last])+1+len(word) <= width || word == "+build") {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
