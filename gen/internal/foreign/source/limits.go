package source

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

const (
	maxDepth    = 100 // of includes
	maxNesting  = 2000
	maxOutput   = 16 << 20 // bytes, over a template and all that it includes
	includeCost = 256      // bytes of output that an include counts for
)

// An output is a template's text, with marks that tell where its lines were written.
// Every step writes a mark, so the limit on its size is one on time as well.
type output struct {
	strings.Builder
	written *int
}

func (o *output) Write(text []byte) (int, error) {
	if *o.written += len(text); *o.written > maxOutput {
		return 0, fmt.Errorf("the template gives more than %d MiB, or loops without end", maxOutput>>20)
	}
	return o.Builder.Write(text)
}

// place is where its last text was written, or else a fallback.
func (o *output) place(fallback diag.Pos) diag.Pos {
	text := o.String()
	end := max(strings.LastIndexByte(text, 0), 0)
	if parts := mark.FindStringSubmatch(text[max(strings.LastIndexByte(text[:end], 0), 0):]); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		return diag.Pos{File: parts[2], Line: line, Col: 1}
	}
	return fallback
}

// A nesting counts how deep calls of templates are, with the blocks around each.
type nesting struct{ depth int }

// nestFunc stands before and after each call of a template.
const nestFunc = "kgNest"

func (n *nesting) add(levels int) (string, error) {
	if n.depth += levels; n.depth > maxNesting {
		return "", fmt.Errorf("templates call one another past a depth of %d, or without end", maxNesting)
	}
	return "", nil
}

// checkNesting keeps the parser, which has no limit of its own, from overflowing the stack.
func checkNesting(path, text string, errs *diag.List) bool {
	var outer []int // the depth before each open block
	depth, parentheses := 0, 0
	for _, at := range nestingWord.FindAllStringSubmatchIndex(text, -1) {
		switch word := text[at[0]:at[1]]; {
		case word == "(":
			parentheses++
		case word == ")":
			parentheses = max(parentheses-1, 0)
		case at[2] < 0: // any other action
			parentheses = 0
		case strings.HasSuffix(word, "end"):
			if last := len(outer) - 1; last >= 0 {
				depth, outer = outer[last], outer[:last]
			}
		case strings.Contains(word, "else"):
			depth++
		default:
			depth, outer = depth+1, append(outer, depth)
		}
		if depth+parentheses > maxNesting {
			errs.Addf(diag.Pos{File: path, Line: 1 + strings.Count(text[:at[0]], "\n"), Col: 1}, "blocks and brackets are nested more than %d deep", maxNesting)
			return false
		}
	}
	return true
}

var nestingWord = regexp.MustCompile(`\{\{(?:-?\s*(?:else\s+)?(if|range|with|block|define|end)\b)?|[()]`)
