package render

import (
	"fmt"
	"go/format"
	"sync"
	"text/template"
)

var goTemplates = sync.OnceValue(func() *template.Template {
	return parse("*.go.tmpl", template.FuncMap{"literal": literal, "fields": fields})
})

// goFile runs the template of a whole file, and formats the result.
func (e *executor) goFile(name string, data any) ([]byte, error) {
	text := e.execute(name, data)
	if e.err != nil {
		return nil, e.err
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("internal error, please report it: template %q does not give Go: %w", name, err)
	}
	return formatted, nil
}
