package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// A binder binds formulas to the names so far, and keeps the first error.
type binder struct {
	program *program
	names   []string
	choice  int // the variant's place among those that share the plan
	err     error
}

// choose replaces each list in braces by the variant's entry. It leaves a bad one for the parser to refuse.
func (b *binder) choose(text string) string {
	before, rest, _ := strings.Cut(text, "{")
	if list, after, ok := strings.Cut(rest, "}"); ok && b.choice <= strings.Count(list, "; ") {
		return before + strings.Split(list, "; ")[b.choice] + b.choose(after)
	}
	return text
}

func (b *binder) bind(text string) expression {
	text = b.choose(text)
	f, err := formula.Parse(text)
	var eval formula.Func
	if err == nil {
		eval, err = f.Bind(b.names)
	}
	if err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("bad descriptor: formula %q: %w", text, err))
		return expression{}
	}
	for _, name := range f.Names() {
		b.program.asksAligned = b.program.asksAligned || name == builtinNames[atAligned]
		if i := slices.Index(b.names, name) - atArgs; i >= 0 && i < len(b.program.params) {
			b.program.params[i].inFormula = true
		}
	}
	return expression{text, eval}
}

func (b *binder) bindOptional(text string) expression {
	if text == "" {
		return expression{}
	}
	return b.bind(text)
}

func (b *binder) bindAll(texts []string) (bound []expression) {
	for _, text := range texts {
		bound = append(bound, b.bind(text))
	}
	return bound
}

func (b *binder) bindPlan(variant, index int, declared Plan, d *derivation) plan {
	defer func(shared int) { b.names = b.names[:shared] }(len(b.names))
	p := plan{variant: variant, index: index, locals: d.locals(), constants: len(d.names) + len(declared.Constants), overlaps: declared.Overlaps}
	b.names = append(b.names, d.names...)
	bindTile := func() {
		if !p.pageTile.present() {
			p.pageTile, p.tilesAt = b.bindOptional(declared.PageTile), len(p.locals)
		}
	}
	define := func(definition string) {
		name, text, _ := strings.Cut(b.choose(definition), "=")
		name = strings.TrimSpace(name)
		if strings.Contains(text, builtinNames[atTiles]) {
			bindTile()
		}
		p.locals = append(p.locals, local{name, b.bind(strings.TrimSpace(text))})
		b.names = append(b.names, "$"+name)
	}
	for _, constant := range declared.Constants {
		define(constant)
	}
	p.when = b.bindOptional(declared.When)
	for _, value := range declared.Values {
		if define(value); slices.Contains(builtinNames[:], b.names[len(b.names)-1]) {
			b.err = cmp.Or(b.err, fmt.Errorf("bad descriptor: %q has a built-in name", value))
		}
	}
	bindTile()
	p.scratch = b.bindOptional(declared.Scratch)
	for _, each := range declared.Passes {
		bound := pass{each.Entry, b.bind(each.Block), b.bind(each.Groups), b.bindAll(each.Args), b.bindOptional(each.Shared), nil, each.Repeats, each.Idles}
		for _, m := range each.Maps {
			bound.maps = append(bound.maps, b.bindAll(m[:]))
		}
		p.passes = append(p.passes, bound)
	}
	b.program.width = max(b.program.width, len(b.names))
	return p
}
