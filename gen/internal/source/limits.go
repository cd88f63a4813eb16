package source

import (
	"fmt"
	"regexp"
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
	depth := 0
	for _, at := range blockWord.FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] == "end" {
			depth = max(depth-1, 0)
		} else if depth++; depth > maxNesting {
			errs.Addf(diag.Pos{File: path, Line: 1 + strings.Count(text[:at[0]], "\n"), Col: 1}, "blocks are nested more than %d deep", maxNesting)
			return false
		}
	}
	return true
}

var blockWord = regexp.MustCompile(`\{\{-?\s*(if|range|with|block|define|end)\b`)
