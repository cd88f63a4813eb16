package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/elem"
)

// Choices ends a message about a wrong word: with the near miss if there is
// one, else with all that is allowed.
func Choices(word string, allowed []string) string {
	if hint := NearMiss(word, allowed); hint != "" {
		return hint
	}
	return "; want one of " + strings.Join(allowed, ", ")
}

// NearMiss ends a message with the word that was probably meant, or is empty.
func NearMiss(word string, allowed []string) string {
	if meant := Meant(word, allowed); meant != "" {
		return fmt.Sprintf("; did you mean %s?", meant)
	}
	return ""
}

// habits are words from C and NumPy, which spelling alone would match wrongly or not at all.
var habits = func() map[string]string {
	usual := map[string]string{"input": "in", "output": "out", "dtype": "type", "functions": "funcs"}
	for _, t := range elem.Types {
		for _, nickname := range t.Nicknames {
			usual[nickname] = t.Name
		}
	}
	return usual
}()

// Meant returns the allowed word that was probably meant, or "".
func Meant(word string, allowed []string) string {
	const longestWord = 64
	if len(word) > longestWord {
		return ""
	}
	if usual, ok := habits[word]; ok && slices.Contains(allowed, usual) {
		return usual
	}
	best, least := "", (len(word)+1)/3+1
	for _, candidate := range allowed {
		if d := distance(strings.ToLower(word), strings.ToLower(candidate)); d < least && (d == 0 || len(word) > 2) {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = min(d[i-2][j-2], d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			default:
				d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			}
		}
	}
	return d[len(a)][len(b)]
}
