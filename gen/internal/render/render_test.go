package render

import (
	"strings"
	"testing"
	"text/template"
)

// trial has the template "trial", beside some of the usual ones.
func trial(text string) (*Executor, error) {
	set, err := template.Must(NewExecutor(nil, "go/twin.go.tmpl").set.Clone()).New("trial").Parse(text)
	return &Executor{set: set}, err
}

func TestTemplateMistakesAreErrors(t *testing.T) {
	for text, want := range map[string]string{
		`{{.Blok}}`:                `no entry for key "Blok"`,
		`{{(dict "A" 1).B}}`:       `no entry for key "B"`,
		`{{template "nowhere" .}}`: `"nowhere"`,
		`{{include "nowhere" .}}`:  `"nowhere"`,
	} {
		e, _ := trial(text)
		e.Execute("trial", map[string]any{"Block": 64})
		if e.Err == nil || !strings.Contains(e.Err.Error(), want) {
			t.Errorf("%s gives %v, want an error with %s", text, e.Err, want)
		}
	}
}

func TestTemplatesAreRepeatable(t *testing.T) {
	for name := range strings.FieldsSeq(`randInt randAlpha randBytes shuffle uuidv4 now date ago env expandenv
			getHostByName keys values genPrivateKey bcrypt`) {
		if _, err := trial("{{" + name + "}}"); err == nil || !strings.Contains(err.Error(), "not defined") {
			t.Errorf("a template that calls %s gives %v, want it undefined", name, err)
		}
	}
	e, _ := trial(`{{range $key, $_ := dict "c" 1 "a" 2 "b" 3}}{{upper $key}}{{end}}`)
	if got := e.Execute("trial", nil); got != "ABC" || e.Err != nil {
		t.Errorf("a range over a dict gives %q, %v; want its keys in order", got, e.Err)
	}
}
