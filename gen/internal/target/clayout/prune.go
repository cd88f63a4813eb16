package clayout

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	declaration = regexp.MustCompile(`^((?:\w+ )+(?:\*(?:const \*)?)?)(\w+(?:\[.*\])?(?: = .*)?);$`)
	identifier  = regexp.MustCompile(`\w+`)
	statement   = regexp.MustCompile(`^(return|else|goto|KG_UNROLL|KG_NO_UNROLL) `)
	call        = regexp.MustCompile(`\b[a-z_]\w*\(`)
	pureCall    = regexp.MustCompile(`\b(sizeof|get_\w+|kg_aligned|kg_pinned|(identity|combine)\d+_fn)\(`)
	optional    = regexp.MustCompile(`^((KG_UNROLL |KG_NO_UNROLL )?for .*|if .*)?\{$`)
)

// Prune drops from a function the variables that it never uses, and the blocks that are left empty.
// So a template may declare all that any body could need. Heads of loops and branches must have no effects.
func Prune(lines []string) []string {
	var kept []string             // backwards
	used := []map[string]bool{{}} // by the rest of each open block
	for _, line := range slices.Backward(lines) {
		code := mask(line)
		if strings.HasSuffix(code, "{") {
			last := len(used) - 1
			maps.Copy(used[last-1], used[last])
			used = used[:last]
			if kept[len(kept)-1] == "}" && optional.MatchString(code) {
				kept = kept[:len(kept)-1]
				continue
			}
		}
		if match := declaration.FindStringSubmatch(code); match != nil && !statement.MatchString(code) {
			if line = pruneDeclaration(line, len(match[1]), len(code)-1, used[len(used)-1]); line != "" {
				kept = append(kept, line)
			}
			continue
		}
		if strings.HasPrefix(code, "#pragma unroll") && !strings.HasPrefix(kept[len(kept)-1], "for ") {
			continue
		}
		mention(used[len(used)-1], code)
		if kept = append(kept, line); strings.HasPrefix(code, "}") {
			used = append(used, map[string]bool{})
		}
	}
	slices.Reverse(kept)
	return kept
}

// pruneDeclaration returns what is left of a line whose declarators lie from start to end.
func pruneDeclaration(line string, start, end int, used map[string]bool) string {
	var left []string
	for _, declarator := range slices.Backward(split(line[start:end], ", ")) {
		name := identifier.FindString(declarator)
		if used[name] || call.MatchString(pureCall.ReplaceAllString(declarator, "(")) {
			delete(used, name) // any earlier variable of the name is another
			mention(used, declarator[len(name):])
			left = slices.Insert(left, 0, declarator)
		}
	}
	if left == nil {
		return ""
	}
	return line[:start] + strings.Join(left, ", ") + line[end:]
}

func mention(used map[string]bool, code string) {
	for word := range wordsOf(code) {
		used[word] = true
	}
}
