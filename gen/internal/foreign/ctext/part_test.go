package ctext

import "testing"

// Each source marks with « and » what k does not need.
func TestExcerpt(t *testing.T) {
	const k = "__global__ void k() { f(); }"
	for _, source := range []string{
		"// Licence\n«__device__ int g() { return 1; }»\n// Of f.\n__device__ int f() { return 2; }\n«/* Of\nj. */\n__global__ void j() { g(); } // too»\n" + k,
		"«int a;» __device__ int b, c; «int d;» int f() { return b; } «int e;» " + k,
		"#define EARLY\n#include <x.h>\n«#define UNUSED g»\n#define USED \\\n h\n#define TESTED\n#ifdef TESTED\n#endif\n«int g();» int h(); int f() { return USED(); }" + k,
		"#define NAME(x) g##x\nint g1(); int f() { return NAME(1)(); } «__global__ void j() {}»" + k,
		"struct R {}; int *begin(R r); «struct Q { int a; }; int *end(Q q);» void f() { for (int i : R{}) {} }" + k,
		"struct P { int m(); }; int g(); int P::m() { return g(); } P operator+(P, P); template <> int t<P>() {} enum E { A };" + k,
		"«__global__ void j() {\n#pragma unroll\nfor (;;) {}\n#if A\n#else\n#endif\n}»\n__global__ void i() {\n#undef M\n}\n#pragma nv_exec_check_disable\nint g();" + k,
		"«namespace a { int g(); }» namespace b { namespace c { int f(); } «int h();» } «namespace b { int i(); }» namespace d { «int l();» } using namespace d;" + k,
		"#if A\nnamespace a {\n#else\nnamespace b {\n#endif\nint g(); } namespace std { int abs(P); } BEGIN int h(); int given();" + k,
		"«typedef float real; using index = int; const int n = 4;» typedef int word; void f(word);" + k,
	} {
		whole := Scan(Split("f", marks.Replace(source)+"\n"))
		wantCut(t, whole.Excerpt([]string{"k"}, []string{"given"}).Lines, source)
	}
}
