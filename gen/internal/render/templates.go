package render

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/templates"
)

// DialectFuncs give a template the words of one language.
func DialectFuncs(d *dialect.Dialect) template.FuncMap {
	funcs := template.FuncMap{}
	for name, word := range map[string]string{
		"device": d.Device, "global": d.Global, "shared": d.Shared, "sharedPointer": d.SharedPointer, "align16": d.Align16,
		"barrier": d.Barrier, "thread": d.Thread, "group": d.Group, "groups": d.Groups,
	} {
		funcs[name] = func() string { return word }
	}
	return funcs
}

// Folder holds an operation's own templates.
func Folder(op *plan.Op) string { return "op/" + cmp.Or(op.Templates, op.Name) }

var sets sync.Map // of functions that parse once, by their patterns

// NewExecutor runs the files that match some patterns. The same patterns must come with the same funcs.
func NewExecutor(funcs template.FuncMap, patterns ...string) *Executor {
	parse, _ := sets.LoadOrStore(fmt.Sprint(patterns), sync.OnceValue(func() *template.Template {
		set := template.New("").Option("missingkey=error").Funcs(RepeatableFuncs()).Funcs(funcs)
		// include lets one template's text be an argument of another.
		set.Funcs(template.FuncMap{"include": func(name string, data any) (string, error) {
			e := &Executor{set: set}
			text := e.Execute(name, data)
			return text, e.Err
		}})
		return template.Must(set.ParseFS(templates.Files, patterns...))
	}))
	return &Executor{set: parse.(func() *template.Template)()}
}

// An Executor runs templates, and keeps the first error so that callers need test only once.
type Executor struct {
	set *template.Template
	Err error
}

// Has reports whether a template is defined.
func (e *Executor) Has(name string) bool { return e.set.Lookup(name) != nil }

// Execute returns the text of a template.
func (e *Executor) Execute(name string, data any) string {
	var text strings.Builder
	if err := e.set.ExecuteTemplate(&text, name, data); err != nil && e.Err == nil {
		e.Err = fmt.Errorf("internal error, please report it: %w", err)
	}
	return text.String()
}
