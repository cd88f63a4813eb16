package safety

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen"
)

type cost struct {
	time              time.Duration // the processor's, since the clock would count other programs too
	allocated, output int
}

func usedSoFar(t *testing.T) cost {
	var usage syscall.Rusage
	var memory runtime.MemStats
	must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	runtime.ReadMemStats(&memory)
	return cost{time: time.Duration(usage.Utime.Nano()), allocated: int(memory.TotalAlloc)}
}

// costOfImport drafts a spec for k.cu, generates it and checks the folder.
func costOfImport(t *testing.T, contents files) (spent cost, err error) {
	dir := folderOf(t, contents)
	before := usedSoFar(t)
	defer func() {
		after := usedSoFar(t)
		spent.time, spent.allocated = after.time-before.time, after.allocated-before.allocated
	}()
	draft, err := gen.Import(gen.ImportOptions{Files: []string{filepath.Join(dir, "k.cu")}, Dir: dir})
	if err != nil {
		return spent, err
	}
	must(t, os.WriteFile(filepath.Join(dir, "k.yaml"), draft, 0o600))
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "kernels"})
	if err != nil {
		return spent, err
	}
	for _, f := range output.Files() {
		spent.output += len(f.Data)
	}
	_, err = output.Check()
	return spent, err
}

// numbered repeats a text, in which @ counts from 1 and ^ is one less.
func numbered(n int, text string) string {
	return repeated(n, "", func(i int) string { return strings.NewReplacer("@", fmt.Sprint(i+1), "^", fmt.Sprint(i)).Replace(text) })
}

func TestReaderGrowsInProportion(t *testing.T) {
	const k = "\n__global__ void k(float *y) { *y = 1; }\n"
	// The parts between bars are repeated.
	for name, c := range map[string]struct {
		n    int
		text string
	}{
		"kernels":             {50, "|// Number @.\n__global__ void k@(int n, float *y) {\n#pragma unroll\nfor (int i = 0; i < n; i++) y[i] = @;\n}\n|"},
		"kernels on a line":   {50, "|__global__ void k@(float *y) { *y = @; } |"},
		"programs":            {50, "|#define S@ 2\nstruct P@ { int a; };\n__constant__ float c@;\n__device__ float f@(P@ p) { return c@ * S@; }\n__global__ void k@(float *y) { *y = f@({}); }\nvoid run@() { cudaMemcpyToSymbol(c@, p, 4); k@<<<1, 1>>>(0); }\n|"},
		"templates":           {50, "|template <class V, int N@> __global__ void k@(V *y) { *y = N@; }\n|"},
		"one variable":        {50, "__device__ int n;\n|__global__ void k@() { atomicAdd(&n, @); }\n|"},
		"namesakes":           {50, "|namespace n@ { __global__ void k() {} }\n|"},
		"overloads":           {200, k + "|__global__ void j(P@ *p) {}\n|"},
		"functions":           {300, "|__device__ int f@(int &x) { return f^(x); }\n|__device__ int v; __global__ void k() { f300(v); }"},
		"host functions":      {300, k + "|void f@() { f^(); }\n|"},
		"host code, one line": {300, k + "|void f@() { f^(); } |"},
		"macros":              {300, "|#define M@ M^\nM1 int f@() { return M1; }\n|" + k},
		"doubling macros":     {100, "#define M0 float\n|#define M@ M^ M^ M^ M^\n|" + k + "__global__ void j(M0 *y) {}"},
		"macro calls":         {50, "#define D(n) __global__ void j##n() {}\n" + k + "|D(@)\n|"},
		"variables":           {300, "|__device__ int v@ = 1;\n|__global__ void k() {|v@ += v^;|}|void f@() { cudaMemcpyFromSymbol(p, v@); }\n|"},
		"declarators":         {300, "__device__ int v0|, v@ = 1|; __global__ void k() { g(0|, v@|); }"},
		"mentions":            {600, "__device__ int v[2]; __global__ void k(int *y) { *y = 0| + v[1]|; |return v[0];|}"},
		"brackets":            {600, "__device__ int v[2]; __global__ void k(int *y) { *y = |v[(|0|)]|; }"},
		"comparisons":         {600, "bool t[] = {0}|, a < b|;" + k},
		"namespaces":          {600, k + "|namespace n@ { int a; ||}|"},
		"conditions":          {25, k + "void f() {\n|#if A@\n{\n#else\n{\n||}\n#endif\n|}"},
		"branches":            {200, "#if A\n|__global__ void k() {}\n#elif B@\n|#else\n" + k + "#endif\n"},
		"attributes":          {600, "void |A(@) ++(1) |f() {}" + k},
		"open comments":       {600, k + "|/* a |"},
		"open strings":        {600, k + `|R"( |`},
		"open quotes":         {600, k + `"|\" a |`},
		"open brackets":       {600, k + "void f|( [ < |;"},
		"open statements":     {600, "__global__ void k() { |static extern |}"},
	} {
		t.Run(name, func(t *testing.T) {
			measure := func(n int) cost {
				parts := strings.Split(c.text, "|")
				for i := 1; i < len(parts); i += 2 {
					parts[i] = numbered(n, parts[i])
				}
				spent, err := costOfImport(t, files{"k.cu": strings.Join(parts, "")})
				must(t, err)
				return spent
			}
			small, large := measure(c.n), measure(10*c.n)
			if large.time > 25*small.time+time.Second/2 || large.allocated > 20*small.allocated || large.output > 12*small.output {
				t.Errorf("ten times the input costs %+v, against %+v", large, small)
			}
			t.Log(small, large)
		})
	}
}

// headers gives k.cu and 20 headers. In their form, @ is a header's number and * its includes of the others.
func headers(form, include string) files {
	const n = 20
	contents := files{"k.cu": "#include \"h0.h\"\n__global__ void k() {}\n"}
	for i := range n {
		includes := repeated(n-1-i, "", func(j int) string { return strings.ReplaceAll(include, "@", fmt.Sprint(i+1+j)) })
		contents[fmt.Sprintf("h%d.h", i)] = strings.NewReplacer("@", fmt.Sprint(i), "*", includes).Replace(form)
	}
	return contents
}

func TestGuardedHeadersAppearOnce(t *testing.T) {
	const body = "*int v@;\n"
	for _, form := range []string{
		"#ifndef H@\n#define H@\n" + body + "#endif", "#ifndef H@\n#define H@ 1\n" + body + "#else\n#endif // H",
		"#if !defined(H@)\n#define H@\n" + body + "#endif", "#if ! defined H@\n" + body + "#define H@\n#endif",
		"#if (!defined(H@))\n#define H@\n" + body + "#endif", "#if not defined(H@)\n#define H@\n" + body + "#endif",
		"#if defined(H@) == 0\n#define H@\n" + body + "#endif", "#if !H@\n#define H@ 1\n" + body + "#endif",
		"#ifdef H@\n#else\n#define H@\n" + body + "#endif", "#include <math.h>\n*#ifndef H@\n#define H@\nint v@;\n#endif",
		"#pragma once\n" + body, "#pragma once\n#include \"h0.h\"\n" + body, "_Pragma(\"once\")\n" + body,
		"#ifdef _MSC_VER\n#pragma once\n#endif\n#ifndef H@\n#define H@\n" + body + "#endif",
	} {
		for _, around := range []string{"%s", "#ifdef A\n%s#endif\n"} {
			contents := headers(form, "#include \"h@.h\"\n")
			contents["k.cu"] = fmt.Sprintf(around, strings.Replace(contents["k.cu"], "{}", "{ f(0"+numbered(20, ", v^")+"); }", 1))
			contents["k.yaml"] = "kernels:\n- {name: k, op: source, opencl: k.cu, block: 1, threads: 1}\n"
			dir := folderOf(t, contents)
			if err := generate(dir); err != nil {
				t.Errorf("%q: %v", form, err)
			} else if got := strings.Count(contentsOf(t, dir)["k_gen.cl"], "int v"); got != 20 {
				t.Errorf("%q gives %d copies of 20 headers", form, got)
			}
		}
	}
}

func TestRunawaySourcesAreRefused(t *testing.T) {
	for want, contents := range map[string]files{
		"put #pragma once in":     headers("*int v@;\n", "#include \"h@.h\"\n"),
		"outside any #if":         headers("#pragma once\n*", "#ifdef A@\n#include \"h@.h\"\n#endif\n"),
		"h0.h includes itself":    headers("#include \"h0.h\"\n", ""),
		"macro expansion limit":   {"k.cu": numbered(60, "#define M@ M^ M^\n") + "__global__ void j(M60 *y) {}"},
		"may lie 256 deep":        {"k.cu": strings.Repeat("#if A\n", 1e5)},
		"more than 1048576 lines": {"k.cu": strings.Repeat("#include \"a.h\"\n", 2000), "a.h": strings.Repeat("\n", 1000)},
	} {
		spent, err := costOfImport(t, contents)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || spent.time > 2*time.Second {
			t.Errorf("got %v after %v, want %q", err, spent.time, want)
		}
	}
}

func TestTemplatesRefuseAtTheirLine(t *testing.T) {
	const (
		cyclic = `{{$d := dict}}{{$_ := set $d "d" $d}}{{$_ := set .Sizes "d" $d}}`
		vast   = `{{$d := dict}}{{$e := $d}}{{range 60}}{{$f := dict}}{{$_ := set $e "a" $f}}{{$_ := set $e "b" (list $f)}}{{$e = $f}}{{end}}{{$_ := set .Sizes "d" $d}}`
		long   = `{{$s := repeat 1000000 "x"}}`
	)
	uses := []string{
		`$d`, `.`, `toJson $d`, `mustToPrettyJson (list $d)`, `deepCopy $d`, `merge (dict) $d`, `toString $d`, `printf "%v" $d`, `eq $d $d`, `$d | ne 1`, `html $d`,
		`js $d`, `urlquery $d`, `deepEqual $d $d`, `quote $d`, `dict $d 1`, `has $d (list $d)`, `int $d`, `literal "int32" $d`, `range .}}{{end`, `lt $d 1`, `index $d $d`,
	}
	var texts []string
	for _, use := range uses {
		texts = append(texts, cyclic+"\n{{"+use+"}}")
	}
	for _, use := range uses[:3] {
		texts = append(texts, vast+"\n{{"+use+"}}")
	}
	for _, use := range []string{
		`replace "x" $s $s`, `regexReplaceAll "x" $s $s`, `join $s (until 1000000)`, `wrapWith 1 $s $s`, `uniq (until 1000000)`, `printf "%999999d" (until 9999)`,
		`printf (repeat 9999 "%[1]s") $s`, `printf "%p" (dict)`, `osBase "a"`, `osClean "a"`, `now`, `env "HOME"`, `getHostByName`, `randInt 0 9`, `keys (dict)`,
		`define "a"}}{{template "a"}}{{end}}{{template "a"`, `define "a"}}{{range 1}}{{if 1}}{{template "a"}}{{end}}{{end}}{{end}}{{include "a" 0`,
		`$d := dict}}{{merge $d (dict "x" $d) $d $d | fail`, strings.Repeat("if 1}}{{", 100_000), "if 1" + strings.Repeat("}}{{else if 1", 100_000),
		`split "" (print $s $s $s $s)`, `range 1000000000}}text{{end`, `define "a"}}{{` + strings.Repeat("(", 9000) + `include "a" 0` + strings.Repeat(")", 9000) + `}}{{end}}{{template "a"`,
	} {
		texts = append(texts, long+"\n{{"+use+"}}")
	}
	for _, text := range texts {
		before := usedSoFar(t)
		err := generate(folderOf(t, withTemplate(text)))
		if spent := usedSoFar(t).time - before.time; err == nil || !strings.Contains(err.Error(), "k.cu.tmpl:2:") || spent > 5*time.Second {
			t.Errorf("%.300s\ngives %.300v after %v", text, err, spent)
		}
	}
}
