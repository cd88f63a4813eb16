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

// deviceTemplates are those that an operation sees in a language.
func deviceTemplates(d *dialect.Dialect, op *plan.Op) *template.Template {
	funcs := DialectFuncs(d)
	funcs["barrier"] = func() string { return d.OwnBarrier }
	funcs["can"] = func() dialect.Capabilities { return d.Can }
	return parsed(funcs, "lib/*.c.tmpl", "target/"+d.Folder+"/*.c.tmpl", folder(op)+"/*.c.tmpl")
}

// goTemplates are those that an operation sees in Go, or without one, the shared ones.
func goTemplates(op *plan.Op) *template.Template {
	patterns := []string{"go/*.go.tmpl"}
	if op != nil {
		patterns = append(patterns, folder(op)+"/*.go.tmpl")
	}
	return parsed(template.FuncMap{"literal": literal, "elements": elements, "fieldLines": fieldLines}, patterns...)
}

func folder(op *plan.Op) string { return "op/" + cmp.Or(op.Templates, op.Name) }

var sets sync.Map // of functions that parse once, by their patterns

func parsed(funcs template.FuncMap, patterns ...string) *template.Template {
	parse, _ := sets.LoadOrStore(fmt.Sprint(patterns), sync.OnceValue(func() *template.Template {
		set := template.New("").Option("missingkey=error").Funcs(RepeatableFuncs()).Funcs(funcs)
		// include lets one template's text be an argument of another.
		set.Funcs(template.FuncMap{"include": func(name string, data any) (string, error) {
			e := &executor{set: set}
			text := e.execute(name, data)
			return text, e.err
		}})
		return template.Must(set.ParseFS(templates.Files, patterns...))
	}))
	return parse.(func() *template.Template)()
}

// An executor runs templates, and keeps the first error so that callers need test only once.
type executor struct {
	set *template.Template
	err error
}

func (e *executor) execute(name string, data any) string {
	var text strings.Builder
	if err := e.set.ExecuteTemplate(&text, name, data); err != nil && e.err == nil {
		e.err = fmt.Errorf("internal error, please report it: %w", err)
	}
	return text.String()
}
