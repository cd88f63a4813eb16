package check

import (
	"bytes"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

const specAboveBody = "kernels:\n- name: a\n  op: map\n  args:\n    y: out []int32\n  body: "

var formatted = map[string]string{
	"y=1":         "y = 1",
	"!!str y=1\n": "!!str y = 1\n",
	"|\n   all:\n   for{\n   for{break all}\n   }\n":   "|\n   all:\n   for {\n       for {\n           break all\n       }\n   }\n",
	"|+\n    var a=1\n\n\n    y=a // `\n    {y++}\n\n": "|+\n    var a = 1\n\n    y = a // `\n    {\n        y++\n    }\n\n",
	"|\n    _=`a\n    \tb`\n":                          "|\n    _ = `a\n    \tb`\n",
	"|\n    /* ` */\n    {y++}\n    /* ` */\n":         "|\n    /* ` */\n    {\n        y++\n    }\n    /* ` */\n",
}

func TestFormat(t *testing.T) {
	for body, want := range formatted {
		got, errs := spec.Rewrite("a.yaml", []byte(specAboveBody+body), Format)
		if got := strings.TrimPrefix(string(got), specAboveBody); got != want || errs != nil {
			t.Errorf("%q gives %q, %v; want %q", body, got, errs, want)
		}
	}
}

func FuzzFormatKeepsTheSpecReadable(f *testing.F) {
	for body := range formatted {
		f.Add(body)
	}
	f.Add("\u0085   y=1")
	f.Fuzz(func(t *testing.T, body string) {
		data := []byte(specAboveBody + body)
		got, errs := spec.Rewrite("a.yaml", data, Format)
		if errs != nil || bytes.Equal(got, data) {
			return
		}
		if _, errs := spec.Read("a.yaml", got); errs != nil {
			t.Errorf("%q gives %q, which has %v", body, got, errs)
		}
	})
}
