package render

import (
	"strings"
	"testing"
	"text/template"

	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
)

// eachSet gives test a copy of each set of templates, to which it may add.
func eachSet(t *testing.T, test func(t *testing.T, set *template.Template)) {
	t.Helper()
	for name, set := range map[string]func() *template.Template{
		"go": func() *template.Template { return goTemplates(nil) },
		"c":  func() *template.Template { return deviceTemplates(cuda.Dialect, &plan.Op{Name: "map"}) },
	} {
		t.Run(name, func(t *testing.T) { test(t, template.Must(set().Clone())) })
	}
}

func TestTemplateMistakesAreErrors(t *testing.T) {
	eachSet(t, func(t *testing.T, set *template.Template) {
		for text, want := range map[string]string{
			`{{.Blok}}`:                `no entry for key "Blok"`,
			`{{(dict "A" 1).B}}`:       `no entry for key "B"`,
			`{{template "nowhere" .}}`: `"nowhere"`,
			`{{include "nowhere" .}}`:  `"nowhere"`,
		} {
			e := &executor{set: template.Must(set.New("trial").Parse(text))}
			e.execute("trial", map[string]any{"Block": 64})
			if e.err == nil || !strings.Contains(e.err.Error(), want) {
				t.Errorf("%s gives %v, want an error with %s", text, e.err, want)
			}
		}
	})
}

func TestTemplatesAreRepeatable(t *testing.T) {
	eachSet(t, func(t *testing.T, set *template.Template) {
		for name := range strings.FieldsSeq(`randInt randAlpha randBytes shuffle uuidv4 now date ago env expandenv
			getHostByName keys values genPrivateKey bcrypt`) {
			if _, err := set.New("trial").Parse("{{" + name + "}}"); err == nil || !strings.Contains(err.Error(), "not defined") {
				t.Errorf("a template that calls %s gives %v, want it undefined", name, err)
			}
		}
		e := &executor{set: template.Must(set.New("trial").Parse(`{{range $key, $_ := dict "c" 1 "a" 2 "b" 3}}{{upper $key}}{{end}}`))}
		if got := e.execute("trial", nil); got != "ABC" || e.err != nil {
			t.Errorf("a range over a dict gives %q, %v; want its keys in order", got, e.err)
		}
	})
}
