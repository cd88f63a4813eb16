package ctext

import (
	"slices"
	"strings"
	"testing"
)

func TestOuterNames(t *testing.T) {
	for source, want := range map[string]bool{
		"void k(float *a) { a[0] = 1; }":                             false,
		"void k(float *a);":                                          false,
		"template <int a> void k() { f(a); }":                        false,
		"void k() { const P<int, 2> *b = f(1, 2), &a = *b; g(a); }":  false,
		"void k() { for (size_t a = 0;;) { f(a); } }":                false,
		"void k(P p) { p.a = p.b->a; [](P a) { return a; }; }":       false,
		"struct P { int f() { return a; } public: float *a; };":      false,
		"void k() { { int a; } f(a); }":                              true,
		"void k(int a) { f(::a); }":                                  true,
		"void k(a a) {}":                                             true,
		"void k() { f(b * a); }":                                     true,
		"void k() { if (b * a) { } }":                                true,
		"void k() { int b[a], c = d * a; }":                          true,
		"int k() { return a; }":                                      true,
		"auto k() -> a { }":                                          true,
		"const int n = f(b * a);":                                    true,
		"void k() { struct a b; }":                                   true,
		"struct P { void f(int a) { } int g() const { return a; } }": true,
	} {
		if got := slices.Contains(outerNames(Scan(Split("f", source)).Tokens), "a"); got != want {
			t.Errorf("%s: a is from outside: %t, want %t", source, got, want)
		}
	}
}

func TestHostErrors(t *testing.T) {
	const k = "__global__ void k() {\n#if MODE\nf(TILE, ALIGN);\n#endif\n}"
	for source, want := range map[string]int{
		"#ifdef _WIN32\n#include <windows.h>\n#elif __linux__\nvoid nap() {}\n#else\n#error\n#endif": 1,
		"#if CUDNN_MAJOR < 8\n#error\n#endif":                                                        1,
		"#ifdef _WIN32\n#define ALIGN 8\n#else\n#error\n#endif":                                      0,
		"#ifndef TILE\n#error\n#endif":                                                               0,
		"#ifndef MODE\n#error\n#endif":                                                               0,
		"#if __CUDA_ARCH__ < 800\n#ifndef SLOW\n#error\n#endif\n#endif":                              0,
		"#if 1\n#error\n#endif":                                                                      0,
	} {
		if got := Scan(Split("f", source+"\n"+k)).Needs([]string{"k"}).HostErrors(); len(got) != want {
			t.Errorf("%q has %d errors for the host, want %d", source, len(got), want)
		}
	}
}

func TestHostCodeInMacros(t *testing.T) {
	const macro = "#define DEF(n) __global__ void n(float *x) { *x = n##_of(1); } \\\n" +
		"float n##_of(float v) { return v; } \\\nvoid run_##n(Stream s) { n<<<1, 1>>>(0); }\nDEF(k)"
	got := words(Scan(Split("f", macro)).WithoutHostCode("k").Lines)
	if strings.Contains(got, "Stream") || !strings.Contains(got, "return v") {
		t.Errorf("want the launcher gone and the helper kept, got %s", got)
	}
}
