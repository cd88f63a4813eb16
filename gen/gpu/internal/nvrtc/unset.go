package nvrtc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

var (
	// unsetLine names an entry, memory that its launch does not set up, and the error if it is used.
	unsetLine = regexp.MustCompile(`(?m)^// kg_unset (\w+) (\w+) ([^\r\n]*)`)
	// ptxItem matches the start of a function or a variable, up to its name.
	ptxItem = regexp.MustCompile(`(?m)^(?:\.(?:visible|weak|extern|common)\s+)*` +
		`(?:\.(?:entry|func)\s+(?:\([^)]*\)\s*)?|\.(?:const|global|shared)\s+(?:(?:\.\S+|\d+)\s+)*)([\w$]+)`)
	// ptxAside matches lines that name an item without using it.
	ptxAside = regexp.MustCompile(`(?m)//.*|^\s*\.file\s.*`)
	ptxName  = regexp.MustCompile(`[\w$]+`)
)

// checkUnset refuses an entry that uses memory which its spec lacks. The PTX tells,
// since it has been through the preprocessor and the templates.
func checkUnset(items map[string]string, source string, expressions, names []string) error {
	lines := unsetLine.FindAllStringSubmatch(source, -1)
	for i, expression := range expressions {
		for _, name := range reach(items, names[i]) {
			for _, line := range lines {
				if line[1] == expression && isUnset(name, items[name], line[2]) {
					return &driver.CompileError{Log: line[3]}
				}
			}
		}
	}
	return nil
}

// cooperativeNotes finds the entries that read the address of the grid's barrier, which only a cooperative launch sets.
func cooperativeNotes(items map[string]string, names []string) (notes []string) {
	for i, entry := range names {
		if slices.ContainsFunc(reach(items, entry), func(name string) bool { return strings.Contains(items[name], "%envreg1;") }) {
			notes = append(notes, driver.CooperativeNote(i))
		}
	}
	return notes
}

func isUnset(symbol, item, variable string) bool {
	head, _, _ := strings.Cut(item, "\n")
	words := strings.Fields(head)
	if variable == "__shared__" {
		return slices.Contains(words, ".extern") && slices.Contains(words, ".shared")
	}
	named := symbol == variable || strings.HasPrefix(symbol, "_Z") && strings.HasSuffix(strings.TrimSuffix(symbol, "E"), fmt.Sprint(len(variable), variable))
	return named && slices.Contains(words, ".const") && !slices.Contains(words, "=")
}

// ptxItems gives the text of each function and variable.
func ptxItems(text string) map[string]string {
	text = ptxAside.ReplaceAllString(text, "")
	items, end := map[string]string{}, len(text)
	for _, at := range slices.Backward(ptxItem.FindAllStringSubmatchIndex(text, -1)) {
		item, _, _ := strings.Cut(text[at[0]:end], "\n\t.section") // debugging sections follow the last, and name everything
		items[text[at[2]:at[3]]] += item
		end = at[0]
	}
	return items
}

// reach lists the items that one leads to, itself included.
func reach(items map[string]string, first string) (reached []string) {
	seen := map[string]bool{}
	for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; items[name] != "" && !seen[name] {
			seen[name], reached = true, append(reached, name)
			queue = append(queue, ptxName.FindAllString(items[name], -1)...)
		}
	}
	return reached
}
