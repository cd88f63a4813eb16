package ctext

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func words(lines []Line) string {
	var all []string
	for _, line := range lines {
		all = append(all, strings.Fields(line.Text)...)
	}
	return strings.Join(all, " ")
}

var (
	marks  = strings.NewReplacer("«", "", "»", "")
	marked = regexp.MustCompile(`(?s)«.*?»`)
)

// wantCut fails unless the lines are those of a source, less what it has between « and ».
func wantCut(t *testing.T, lines []Line, source string) {
	t.Helper()
	if got, want := words(lines), words(Split("f", marked.ReplaceAllString(source, ""))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Each source marks what should go with « and ».
func TestWithoutHostCode(t *testing.T) {
	for _, source := range []string{
		`__global__ void k() {} «void k(int);» «void k(int) { k<<<1, 1>>>(); }» «int main() { puts("}"); return '{'; }»`,
		`float helper(float); float helper(float x) { return x; } __global__ void k(float *y) { *y = helper(1); }`,
		"#define HD __host__ __device__\nHD float f() { return 1; } «__host__ float g() { return 1; }»",
		"#define CALL helper()\nint helper() { return 1; } __global__ void k(int *y) { *y = CALL; }",
		`KERNEL void k() {} «void f() {}»`,
		`namespace a { extern "C" { «void launch(void);» __global__ void k() {} } }`,
		`struct __align__(16) P { float f() { return 1; } }; typedef void (*F)(int); const int n = max(1, 2); enum E { A };`,
		`«template <typename V = int> void run(V v) { k<V><<<1, 1>>>(v); }» constexpr int two() { return 2; }`,
		`__device__ P operator+(P a, P b) { return a; } «std::ostream &operator<<(std::ostream &o, P p) { return o; }»`,
		`__device__ int table[] = {1, 2}; __shared__ __align__(16) char s[4]; static_assert(sizeof(int) == 4, ""); «void f() {}»`,
		`struct P { __device__ P(int); int a; }; __device__ P::P(int v) : a{v} {} «void f() {}»`,
		`«static void check(int e) { exit(e); }» __global__ void k(int check) {} __global__ void j(P p) { p.check = 1; }`,
		`«std::vector<float> history;» «static cudaStream_t stream = 0;» float gain = 2; __global__ void k(float *y) { *y = gain; }`,
		"__global__ void k() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\n«int f() { return 1; }»",
		"«void f() {»\n#if A\n«if (a) {»\n#else\n«if (b) {»\n#endif\n«} }» __global__ void k() {}",
		"#define DEF(name) __global__ void name() {}\nDEF(k) «void f() {}»",
		"#define BEGIN namespace a {\n#define END }\nBEGIN __global__ void k() {} END «int main() {}»",
		"#define RUN(T) void run(T *x) { k<<<1, 1>>>(x); }\nRUN(int) RUN(float) «void f() {}» __global__ void k() {}",
	} {
		wantCut(t, Scan(Split("f", marks.Replace(source))).WithoutHostCode("k").Lines, source)
	}
}

func TestFlatten(t *testing.T) {
	dir := gputest.Folder(t, map[string]string{
		"main":  "/*\n#include \"gone\"\n*/\n#if A\n#include \"once\"\n#endif\n#include \"once\"\n#include \"once\"\n#include \"list\"\n#include \"list\"\n#include <far>\r\n",
		"once":  "#pragma once\n#include \"guard\"\no",
		"guard": "#ifndef G\n#define G\n#include \"once\"\n#endif\n",
		"list":  "l",
	})
	var errs diag.List
	in := Includer{Errs: &errs}
	const once = "#ifndef KG_ONCE_0 #define KG_ONCE_0 #ifndef G #define G #endif o #endif"
	want := `/* #include "gone" */ #if A ` + once + " #endif " + once + " l l #include <far>"
	if got := words(in.Flatten(filepath.Join(dir, "main"), diag.Pos{})); got != want || errs != nil {
		t.Errorf("got  %s, %v\nwant %s", got, errs, want)
	}
}

func TestPrintKeepsAMacroWhole(t *testing.T) {
	got := Print([]Line{{`#define A \`, "f", 1}, {`1 + \`, "g", 7}, {"2", "f", 2}, {"x", "f", 3}}, ".")
	if want := "#line 1 \"f\"\n#define A \\\n1 + \\\n2\n#line 3 \"f\"\nx\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("template <int N> __global__ void k(int a[], float) {}\n#define X \\\n1\nvoid f() { R\"(\n)\"; }")
	f.Add("namespace { } } ( ; < operator ( ) { \"\\\n\" 'é")
	f.Add("#define S(s) cudaMemcpyToSymbol(s)\n__managed__ P a[2]; void f(P &p, int (*q)[2]) { S(a); } __global__ void k() { f<P>(a[0].b, &a); }")
	f.Add("#define B(n) namespace n {\n#define D(n) __global__ void n(int a) { for (int i;;) {} } void r() { n<<<1>>>(); }\nB(a) D(k) }\n#if X\n#error\n#endif")
	f.Fuzz(func(t *testing.T, text string) {
		u := Scan(Split("f", text))
		u.Unread()
		u.Inputs("k")
		u.Needs([]string{"k"}).HostErrors()
		code, _ := u.Reach("k")
		UseIn(code...).MayWrite(Variable{Name: Token{Text: "a"}})
		if got := u.WithoutHostCode("k").Lines; len(got) != len(u.Lines) {
			t.Errorf("%d lines became %d", len(u.Lines), len(got))
		}
	})
}
