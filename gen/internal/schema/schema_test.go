package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func decoded(t *testing.T) (root node) {
	gputest.Must(t, json.Unmarshal(JSON(), &root))
	return root
}

// find follows keys through the schema, looking inside each anyOf.
func find(at node, path []string) node {
	if len(path) == 0 {
		return at
	}
	if next, ok := at[path[0]].(node); ok {
		return find(next, path[1:])
	}
	choices, _ := at["anyOf"].([]any)
	for _, choice := range choices {
		if found := find(choice.(node), path); found != nil {
			return found
		}
	}
	return nil
}

// The reader lists what it allows when it meets a word that is like none of that.
func TestListsWhatTheReaderAllows(t *testing.T) {
	const body, source = "properties kernels items else properties ", "properties kernels items then properties "
	for text, path := range map[string]string{
		"{qqqqqq: 1}":                                     "properties",
		"kernels: [{qqqqqq: 1}]":                          body,
		"kernels: [{sizes: {N: {qqqqqq: 1}}}]":            body + "sizes additionalProperties properties",
		"kernels: [{budget: {qqqqqq: 1}}]":                body + "budget properties",
		"kernels: [{test: {qqqqqq: 1}}]":                  body + "test properties",
		"kernels: [{test: {ranges: {x: {qqqqqq: 1}}}}]":   body + "test properties ranges additionalProperties properties",
		"kernels: [{test: {examples: {qqqqqq: 1}}}]":      body + "test properties examples properties",
		"kernels: [{boundary: qqqqqq}]":                   body + "boundary",
		"kernels: [{math: qqqqqq}]":                       body + "math",
		"kernels: [{op: source, qqqqqq: 1}]":              source,
		"kernels: [{op: source, entry: {qqqqqq: 1}}]":     source + "entry properties",
		"kernels: [{op: source, options: {qqqqqq: [1]}}]": source + "options properties",
	} {
		_, errs := spec.Read("k.yaml", []byte(text))
		_, list, _ := strings.Cut(errs.Error(), "want one of ")
		list, _, _ = strings.Cut(list, "\n")
		want, found := strings.Split(list, ", "), find(decoded(t), strings.Fields(path))
		got := slices.Sorted(maps.Keys(found))
		if values, ok := found["enum"].([]any); ok {
			got = nil
			for _, value := range values {
				got = append(got, value.(string))
			}
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %v, and the reader %v", text, got, want)
		}
	}
}

func TestDescribesEveryKey(t *testing.T) {
	var walk func(value any)
	walk = func(value any) {
		list, _ := value.([]any)
		at, _ := value.(node)
		if properties, _ := at["properties"].(node); at["additionalProperties"] == false {
			for key, property := range properties {
				if text, _ := property.(node)["description"].(string); text == "" {
					t.Errorf("%s has no description", key)
				}
			}
		}
		for _, inner := range slices.AppendSeq(list, maps.Values(at)) {
			walk(inner)
		}
	}
	walk(decoded(t))
}

func TestJudgesSpecs(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	gputest.Must(t, compiler.AddResource("schema.json", decoded(t)))
	schema, err := compiler.Compile("schema.json")
	gputest.Must(t, err)
	validate := func(text []byte) error {
		var value any
		gputest.Must(t, yaml.Unmarshal(text, &value))
		encoded, err := json.Marshal(value)
		gputest.Must(t, err)
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		gputest.Must(t, err)
		return schema.Validate(value)
	}
	for _, pattern := range []string{"../../../specs/*.yaml", "../e2e/testdata/*/*.yaml", "../project/starter/*.yaml.txt"} {
		paths, _ := filepath.Glob(pattern)
		if paths == nil {
			t.Errorf("%s matches nothing", pattern)
		}
		for _, path := range paths {
			if err := validate([]byte(gputest.Read(t, path))); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	for _, more := range []string{"bodi: x", "type: float", "tune: {team: 4}", "tune: {block: 48}", "sizes: {N: {min: 1}}", "cuda: k.cu"} {
		if validate([]byte("kernels: [{name: a, op: map, args: {}, body: x, "+more+"}]")) == nil {
			t.Errorf("%s passes", more)
		}
	}
	for knob, valid := range map[string]bool{"0": true, "[1, 0]": true, "-1": false} {
		if err := validate([]byte("kernels: [{name: a, op: source, cuda: a.cu, block: 1, threads: 1, tune: {K: " + knob + "}}]")); (err == nil) != valid {
			t.Errorf("the knob %s gives %v", knob, err)
		}
	}
}
