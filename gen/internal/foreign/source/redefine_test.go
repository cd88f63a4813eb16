package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

const redefinedSpec = `kernels:
  - name: k
    op: source
    cuda: k.tmpl
    opencl: k.tmpl
    type: int64
    sizes: {N: 8, OPEN: {min: 1, max: 4}}
    tune: {ON: 0}
    consts: {V: float32(2), U: uint32(4294967295), S: '"ab"', BYTES: '"\x01a\\x01a"', B: true}
    args: {n: int32}
    block: 1
    threads: 1
`

// One compile tries them all. Each that is wrong has the cause that its error must give.
var redefined = [][2]string{
	{"#ifndef N\n#define N 4\n#endif", ""},
	{"#if ON\n#define V 3\n#endif", ""},
	{"#define N (1 << \\\n LATER)\n#define LATER 3", ""},
	{"#define N sizeof(T)", ""},
	{"#define N sizeof(BYTES)", ""},
	{"#define OPEN 2", ""},
	{"#define V 20e-1f // two", ""},
	{`#define S "ab"`, ""},
	{"#define B 1", ""},
	{"#define N 4\n#undef N\n#define N 8", "N as 4, and the spec as 8"},
	{"#define ON 1\n#include <stdint.h>", "ON as 1, and the spec as 0"},
	{"#define OPEN 3", "OPEN as 3, and the spec lets it have other values"},
	{"#define V 2.5f", "V as 2.5f, and the spec as 2.0f"},
	{"#define U -1", "U as -1, and the spec as 4294967295U"},
	{`#define S "ac"`, "S as 'ac', and the spec as 'ab'"},
	{"#define B", "B as nothing"},
	{"#define B(x) true", "B with parameters"},
	{"#define V n", "V as n,"},
	{"#define V {{groupSize}}", "V as "},
	{"#define T 4", "T as 4,"},
	{"#define T double", "T as double,"},
	{"#define T int64_t", ""},
}

func TestRedefinitions(t *testing.T) {
	text := ""
	var want []string
	for _, c := range redefined {
		if c[1] != "" {
			want = append(want, fmt.Sprintf(`k\.tmpl[(:]%d\b.*kerngen: the source defines %s`, 2+strings.Count(text, "\n"), regexp.QuoteMeta(c[1])))
		}
		text += c[0] + "\n"
	}
	kernels, errs := load(t, redefinedSpec, "k.tmpl", "#if 1\n"+text+"#endif\n{{kernel}} void k(int n) {}\n")
	gputest.Must(t, errs.Err())
	for _, language := range []string{"cuda", "opencl"} {
		t.Run(language, func(t *testing.T) {
			_, err := kernels[0].HandWritten.Build(targetFor(t, language), 0, []int64{2})
			var refusal *gpu.BuildError
			if !errors.As(err, &refusal) {
				t.Fatal(err)
			}
			got := regexp.MustCompile(`(?m)^(error: .*|.*\(\d+\): error.*)`).FindAllString(refusal.Log, -1)
			if !slices.EqualFunc(got, want, func(line, pattern string) bool { return regexp.MustCompile(pattern).MatchString(line) }) {
				t.Errorf("got\n%s\nwant\n%s", refusal.Log, strings.Join(want, "\n"))
			}
		})
	}
}

func targetFor(t *testing.T, language string) launch.Target {
	target := launch.Target{Arch: 75}
	if language == "cuda" {
		gputest.Need(t, target.Check())
		return target
	}
	dev, err := gpu.Open(language)
	gputest.Need(t, err)
	t.Cleanup(func() { gputest.Must(t, dev.Close()) })
	target.OpenCL = dev
	return target
}
