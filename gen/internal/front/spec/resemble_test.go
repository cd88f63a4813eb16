package spec

import "testing"

func TestResembles(t *testing.T) {
	for text, want := range map[string]bool{
		"kernels:\n":                           true,
		"kernels:\n\t- name: [":                true,
		"a: 1\n---\n\"kernels\": []":           true,
		"funcs: |\n  func f() {}":              true,
		"kernals: # all\n  - name: k\nmine: 1": true,
		"version: 1\nKernel:\n  name: k":       true,
		"tests: on\n":                          true,
		"- name: k\n  op: map\n  args: {}":     true,
		"  kernels:\n  - op: map\n    args: x": true,
		"  kernels:\n  - op: mpa\n    args: x": true,
		`{"kernels": [{"op": "mpa"}]}`:         true,
		"kernels\n  - {op: source, args: {}}":  true,
		"k\x00e\x00":                           true,

		"":                                     false,
		"openapi: 3.1.0\ninfo:\n  version: 1":  false,
		"version: 2\n":                         false,
		"version: 1\ntests:\n  - it: works":    false,
		"suite: a\ntests: on":                  false,
		"kind: A\n---\nkind: B\nargs: [x]":     false,
		"- op: add\n  path: /a\n  args: [x]":   false,
		"{{- if .Values.on }}\nkind: {{ .K }}": false,
		"kernel:\n  image: linux\ninit: [a]":   false,
		"kernel: [3, 3]\nstride: 2":            false,
		"functions:\n  hello: {}":              false,
		"# kernels:\nsite:\n  kernels: [a]":    false,
	} {
		if got := Resembles(text, []string{"map"}); got != want {
			t.Errorf("%q gives %v", text, got)
		}
	}
}
