package safety

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

func withKeys(keys string) files {
	return files{"k.yaml": "kernels:\n- &k {name: k, op: map, args: {y: 'out []int32'}, body: y = 1, " + keys}
}

func withArgs(n int) files {
	inputs := repeated(n-1, ", ", func(i int) string { return fmt.Sprintf("x%d: 'in []int32'", i) })
	return files{"k.yaml": "kernels:\n- {name: k, op: map, args: {" + inputs + ", y: 'out []int32'}, body: y = x0}\n"}
}

func withTemplate(text string) files {
	return files{
		"k.yaml":    "kernels:\n- {name: k, op: source, cuda: k.cu.tmpl, entry: k, block: 32, threads: 32, args: {y: 'out []int32'}}\n",
		"k.cu.tmpl": text + "\n__global__ void k(int *y) {}\n",
	}
}

func TestLimits(t *testing.T) {
	numbers := func(n int) string { return repeated(n, ", ", func(i int) string { return fmt.Sprint(i + 1) }) }
	for name, c := range map[string]struct {
		files files
		want  string // in the refusal; nothing if the spec is to be accepted
	}{
		"file size":          {files{"k.yaml": "kernels:\n" + strings.Repeat("#", 5<<20)}, "4 MiB"},
		"YAML nesting":       {files{"k.yaml": "kernels: " + strings.Repeat("[", 1<<20)}, "depth"},
		"aliases":            {files{"k.yaml": "kernels:\n- &a0 [x]\n" + doubling(60, "- &a%[1]d [*a%[2]d, *a%[2]d]")}, "must be a mapping"},
		"merges":             {withKeys("tune: &a0 {block: 32}}\n" + doubling(60, "- {<<: *k, name: k%[1]d, tune: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}}")), "expand"},
		"a merge of itself":  {withKeys("<<: *k}"), "merges itself"},
		"variants":           {withKeys(fmt.Sprintf("sizes: {A: [%[1]s], B: [%[1]s], C: [%[1]s], D: [%[1]s]}}", numbers(1000))), "1024 variants"},
		"variants in a file": {withKeys("sizes: {A: [" + numbers(1000) + "]}}\n" + doubling(500, "- {<<: *k, name: k%[1]dx%[2]d}")), "4096 variants"},
		"arguments":          {withArgs(20_000), "at most 128 arguments"},
		"the most arguments": {withArgs(128), ""},
		"parentheses":        {withBody("", "y = "+strings.Repeat("(", 1<<19)+"1"+strings.Repeat(")", 1<<19)), "512 KiB"},
		"a long sum":         {withBody("", "y = y"+strings.Repeat("+y", 50_000)), "nested more than 250"},
		"blocks":             {withBody("", strings.Repeat("{", 900)+"y++"+strings.Repeat("}", 900)), "nested more than 250"},
		"statements":         {withBody("", strings.Repeat("y++;", 900_000)), "512 KiB"},
		"mistakes":           {withBody("", strings.Repeat("z++;", 50_000)), "too many mistakes"},
		"calls":              {withBody("func f0(v int32) int32 { return 9 / v }\n"+doubling(60, "func f%[1]d(v int32) int32 { return f%[2]d(v) + f%[2]d(v+1) }"), "y = f60(y)"), "200000 statements"},
		"plain calls":        {withBody("func f0(v int32) int32 { return v * v }\n"+doubling(60, "func f%[1]d(v int32) int32 { return f%[2]d(v) + f%[2]d(v+1) }"), "y = f60(y)"), "200000 statements"},
		"instances":          {withBody("func f0[V any]() int32 { return 1 }\n"+doubling(60, "func f%[1]d[V any]() int32 { return f%[2]d[[1]V]() + f%[2]d[[2]V]() }"), "y = f60[bool]()"), "2000 functions"},
		"structs":            {withBody("type s0 int32\n"+doubling(60, "type s%[1]d struct{ a, b s%[2]d }"), "var s s60; _ = s; y++"), "50000 parts"},
		"generic structs":    {withBody("type p[V any] struct{ a, b V }", "var s "+strings.Repeat("p[", 60)+"bool"+strings.Repeat("]", 60)+"; _ = s; y++"), "50000 parts"},
		"template includes":  {withTemplate(`{{define "a0"}}{{end}}` + doubling(60, `{{define "a%[1]d"}}{{$_ := include "a%[2]d" .}}{{$_ := include "a%[2]d" .}}{{end}}`) + `{{template "a60"}}`), "16 MiB"},
		"constants":          {withBody("const c0 = 3\n"+doubling(60, "const c%[1]d = c%[2]d * c%[2]d"), "y = c60"), "overflow"},
		"arrays":             {withBody("", "var a [1<<30][1<<30]int32; y = a[y][y]"), "1 TiB"},
		"nested types":       {withBody("type s0 int32\n"+doubling(10_000, "type s%[1]d struct{ a s%[2]d }"), "var s s10000; _ = s; y++"), "200000 parts"},
		"levels":             {files{"k.yaml": "kernels:\n- {name: k, op: rows, args: {y: 'inout [][8]int32'}, body: '" + strings.Repeat("y += sum(y);", 5000) + "'}\n"}, "more than 64 calls"},
		"open fields":        {withOpenSize("", "var s struct{"+repeated(4000, ";", func(i int) string { return fmt.Sprintf("f%d [N]int32", i) })+"}; y = s.f1[0]"), "64 KiB"},
		"open fractions":     {withOpenSize("const c0 = N * 1.5\n"+doubling(60, "const c%[1]d = c%[2]d * c%[2]d / c%[2]d + 1/c%[2]d"), "if c60 > 3 { y++ }"), ""},
		"open exponents":     {withOpenSize("", "if N + 1e100000 > 3 { y++ }"), "exponent"},
		"unrolling":          {withBody("", "var a [8]int32;"+strings.Repeat("for i := range 8 { a[i] += y;", 40)+strings.Repeat("}", 40)+"; y = a[1]"), ""},
		"template output":    {withTemplate(`{{range 1000000000}}some text{{end}}`), "16 MiB"},
		"template loops":     {withTemplate(`{{range 1000000000}}{{range 1000000000}}{{end}}{{end}}`), "16 MiB"},
		"template lists":     {withTemplate(`{{len (until 2000000000)}}`), "past the limit"},
		"template strings":   {withTemplate(`{{$s := "x"}}{{range 60}}{{$s = print $s $s}}{{end}}`), "64 MiB"},
		"template repeats":   {withTemplate(`{{repeat 20000000000 "x"}}`), "past the limit"},
		"template calls":     {withTemplate(`{{define "a"}}{{template "a"}}{{template "a"}}{{end}}{{template "a"}}`), "depth"},
	} {
		t.Run(name, func(t *testing.T) {
			command := child(t, folderOf(t, c.files), 1<<30)
			out, err := command.CombinedOutput()
			state := command.ProcessState
			if c.want == "" && err != nil || c.want != "" && (state.ExitCode() != 1 || !strings.Contains(string(out), c.want)) || len(out) > 64<<10 {
				t.Errorf("got %v and %d bytes, want %q:\n%.300s", err, len(out), c.want, out)
			}
			// The clock on the wall would count other programs too.
			spent, kibibytes := state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss
			if spent > 2*time.Second || kibibytes > 1<<20 {
				t.Errorf("it took %v and %d MiB", spent, kibibytes>>10)
			}
			t.Logf("%v, %d MiB: %.150s", spent, kibibytes>>10, out)
		})
	}
}
