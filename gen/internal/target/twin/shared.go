package twin

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// Shared holds the package-level declarations of a kernel. Variants that would print the same one share it.
type Shared struct {
	Err error // the first from Tidy

	prefix       string
	names        *scope.Names
	byOwner      map[any]string
	declarations []declaration // each after those that it refers to
}

type declaration struct{ name, text string }

func same(wish string) string { return wish }

// NewShared returns an empty set. Its names are the prefix, two underscores and a word that is not taken.
func NewShared(prefix string, taken ...string) *Shared {
	s := &Shared{prefix: prefix + "__", names: scope.New(same), byOwner: map[any]string{}}
	for _, name := range taken {
		s.names.Declare(name, name)
	}
	return s
}

// Printer returns the printer for another function.
func (s *Shared) Printer() *Printer {
	return &Printer{shared: s, names: scope.New(legal), labels: scope.New(same), jumpedTo: map[*ir.Label]bool{}}
}

// Declare returns the name of the declaration that has rest after that name.
func (s *Shared) Declare(keyword, wish, rest string) string {
	key := [...]string{keyword, wish, rest}
	if s.names.Of(key) == "" {
		name := s.prefix + s.names.Declare(key, wish)
		s.declarations = append(s.declarations, declaration{name, keyword + " " + name + rest + "\n"})
	}
	return s.prefix + s.names.Of(key)
}

// UsedBy returns the declarations that some code needs.
func (s *Shared) UsedBy(code string) string {
	used := map[string]bool{}
	use := func(code string) {
		for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.Nd) }) {
			used[word] = true
		}
	}
	use(code)
	texts, next := []string{}, ""
	for _, d := range slices.Backward(s.declarations) {
		if used[d.name] {
			use(d.text)
			if strings.Count(d.text+next, "\n") > 2 { // those of one line need no space between them
				texts = append(texts, "\n")
			}
			texts, next = append(texts, d.text), d.text
		}
	}
	slices.Reverse(texts)
	return strings.Join(texts, "")
}
