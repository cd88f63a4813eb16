package render

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// A helperSet gathers the definitions of just those helpers that a source mentions.
type helperSet struct {
	e               *executor
	d               *dialect.Dialect
	texts           map[string]string // by name; empty for a word that is no helper
	typedefs, atTop []string
	// local holds the helpers that use a plan's constants, and so stand with each plan that needs them.
	local map[string]bool
}

func newHelperSet(e *executor, d *dialect.Dialect, plans []*plan.Plan) *helperSet {
	h := &helperSet{e: e, d: d, texts: map[string]string{}, local: map[string]bool{}}
	for _, p := range plans {
		for _, constant := range p.Constants {
			h.local[constant.Name] = true
		}
	}
	return h
}

// need notes the helpers of some code, and returns the local ones, each after
// those that it needs. A helper that calls a local one is local too.
func (h *helperSet) need(code string) string {
	var locals []string
	seen := map[string]bool{}
	var visit func(code string) bool
	visit = func(code string) (isLocal bool) {
		for _, word := range words(code) {
			if !seen[word] {
				seen[word] = true
				text, known := h.texts[word]
				if !known {
					text = h.render(word)
					h.texts[word] = text
				}
				switch {
				case text == "": // it is no helper
				case visit(text):
					h.local[word], locals = true, append(locals, text)
				case known: // an earlier call has placed it
				case strings.HasPrefix(strings.ToLower(word), "kg_"):
					h.atTop = append(h.atTop, text)
				default:
					h.typedefs = append(h.typedefs, text)
				}
			}
			isLocal = isLocal || h.local[word]
		}
		return isLocal
	}
	visit(code)
	return strings.Join(locals, "\n")
}

func (h *helperSet) render(word string) string {
	name, data := helperFor(word, h.d)
	if !strings.HasPrefix(word, "kg_") && (h.e.set.Lookup(name) == nil || !isHelperWord(word)) {
		return ""
	}
	return h.e.execute(name, data)
}

// top returns the helpers that all plans can share.
func (h *helperSet) top() string {
	slices.Sort(h.typedefs)
	return strings.Join(h.typedefs, "\n") + "\n\n" + strings.Join(h.atTop, "\n")
}

// isHelperWord keeps a variable from being taken for a template of its name.
func isHelperWord(word string) bool {
	return strings.HasPrefix(word, "KG_") || word == "double" || scalarBySuffix[word] != nil && scalarBySuffix[word].IsInteger()
}

// words lists the identifiers outside comments.
func words(code string) []string {
	var found []string
	for line := range strings.SplitSeq(code, "\n") {
		line, _, _ = strings.Cut(line, "//")
		found = slices.AppendSeq(found, strings.FieldsFuncSeq(line, func(r rune) bool {
			return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
		}))
	}
	return found
}

var scalarBySuffix = func() map[string]*ir.Type {
	bySuffix := map[string]*ir.Type{}
	for _, name := range elem.Names() {
		bySuffix[ir.Scalar(name).Suffix] = ir.Scalar(name)
	}
	return bySuffix
}()

// A helper is what a helper's template sees.
type helper struct {
	Name    string
	T, From scalar
}

// helperFor splits kg_saturate_u8_f32 into a template's name and its types.
func helperFor(word string, d *dialect.Dialect) (string, helper) {
	data, name := helper{Name: word}, word
	for range 2 {
		i := strings.LastIndexByte(name, '_')
		if i < 0 || scalarBySuffix[name[i+1:]] == nil {
			break
		}
		data.From, data.T = data.T, scalar{scalarBySuffix[name[i+1:]], d}
		name = name[:i]
	}
	return name, data
}
