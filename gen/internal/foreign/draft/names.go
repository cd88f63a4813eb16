package draft

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A typeName is an alias or a struct.
type typeName struct {
	scope, name string
	tokens      []ctext.Token // the type that it stands for, or the members
	isStruct    bool
}

// A usedNamespace is a using directive. Both names end in "::", unless they are empty.
type usedNamespace struct{ scope, name string }

// typeNames finds a file's types as C++ does.
type typeNames struct {
	byName map[string][]*typeName
	used   []usedNamespace
}

func (all *typeNames) add(scope, name string, tokens []ctext.Token, isStruct bool) {
	// typedef struct P P adds no name.
	if isStruct || ctext.Join(tokens) != "struct "+name {
		all.byName[name] = append(all.byName[name], &typeName{scope, name, tokens, isStruct})
	}
}

// find looks a name up from a namespace outwards. It is nil if the name is not known, or may mean several types.
func (all *typeNames) find(qualified, scope string) *typeName {
	if rest, global := strings.CutPrefix(qualified, "::"); global {
		qualified, scope = rest, ""
	}
	candidates := all.byName[qualified[strings.LastIndex(qualified, ":")+1:]]
	if candidates == nil {
		return nil
	}
	for outer := strings.SplitAfter(scope, "::"); len(outer) > 0; outer = outer[:len(outer)-1] {
		prefix := strings.Join(outer[:len(outer)-1], "")
		paths := []string{prefix + qualified}
		for _, used := range all.used {
			if used.scope == prefix {
				paths = append(paths, prefix+used.name+qualified, used.name+qualified)
			}
		}
		for _, path := range paths {
			if i := slices.IndexFunc(candidates, func(t *typeName) bool { return t.scope+t.name == path }); i >= 0 {
				return candidates[i]
			}
		}
	}
	if slices.ContainsFunc(candidates, func(t *typeName) bool { return t.scope != candidates[0].scope }) {
		return nil
	}
	return candidates[0] // by way of an inline namespace, or an alias of one
}
