package clayout

import (
	"regexp"
	"strings"
)

const (
	width  = 120
	indent = "    "
)

// Format indents lines by their braces, and breaks those that pass 120 columns.
func Format(lines []string) string {
	f := &formatter{}
	for _, line := range lines {
		f.add(line)
	}
	return f.out.String()
}

type formatter struct {
	out   strings.Builder
	depth int
}

var oneLineBlock = regexp.MustCompile(`^([^{]*\{) (.*); (\}[^}]*)$`)

func (f *formatter) add(line string) {
	code, level := mask(line), f.depth
	if strings.HasPrefix(code, "}") {
		level--
	} else if strings.HasPrefix(code, "#") && !strings.HasPrefix(code, "#pragma") {
		level = 0
	}
	margin := strings.Repeat(indent, level)
	if len(margin)+len(line) <= width {
		f.out.WriteString(margin + line + "\n")
	} else if code == "" {
		f.comment(margin, line)
	} else if len(code) < len(line) {
		f.comment(margin, strings.TrimSpace(line[len(code):]))
		f.add(line[:len(code)])
		return
	} else if at := oneLineBlock.FindStringSubmatchIndex(code); at != nil {
		f.add(line[:at[3]])
		for _, statement := range split(line[at[4]:at[5]], "; ") {
			f.add(statement + ";")
		}
		f.add(line[at[6]:])
		return
	} else {
		f.wrap(margin, line, code)
	}
	f.depth += strings.Count(code, "{") - strings.Count(code, "}")
}

func (f *formatter) comment(margin, text string) {
	for len(margin)+len(text) > width {
		cut := strings.LastIndexByte(text[:max(0, width-len(margin)+1)], ' ')
		if cut < len("// x") || text[cut-1] == '\\' { // which would join the lines again
			break
		}
		f.out.WriteString(margin + text[:cut] + "\n")
		text = "//" + text[cut:]
	}
	f.out.WriteString(margin + text + "\n")
}

// wrap breaks a line at spaces, as late and as near the top of its expressions as it can.
func (f *formatter) wrap(margin, line, code string) {
	ending, later := "\n", margin+indent+indent
	if line[0] == '#' {
		ending = " \\\n"
	}
	start, depthAtStart := 0, 0
	for len(margin)+len(line)-start > width {
		best, bestScore, bestDepth, depth := 0, 0, 0, depthAtStart
		enough := len(later) + len(line) - width // any later break leaves no more than a line
		for i := start + 1; i < len(code) && (best == 0 || len(margin)+i-start+len(ending)-1 <= width); i++ {
			if depth += nesting(code[i-1]); code[i] == ' ' {
				score := 10*min(i, enough) + i - 120*(depth+reluctance(code[:i], code[i+1:]))
				if best == 0 || score > bestScore {
					best, bestScore, bestDepth = i, score, depth
				}
			}
		}
		if best == 0 {
			break
		}
		f.out.WriteString(margin + line[start:best] + ending)
		margin, start, depthAtStart = later, best+1, bestDepth
	}
	f.out.WriteString(margin + line[start:] + "\n")
}

// reluctance says how badly a break would read between two parts of a line.
func reluctance(before, after string) int {
	switch last := before[max(0, len(before)-2):]; {
	case strings.HasSuffix(last, ")") && strings.IndexByte("?:+-*/%&|^<>=!{", after[0]) < 0: // after the head of a loop or branch
		return -1
	case strings.HasSuffix(last, ",") || strings.HasSuffix(last, ";") || last == "&&" || last == "||":
		return 0
	case last == " ?" || last == " :" || strings.HasSuffix(last, `"`):
		return 1
	case last == " =" || last == " +" || last == " -":
		return 3
	}
	return 7
}
