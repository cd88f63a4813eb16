package safety

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
)

var (
	placedInSource = regexp.MustCompile(`\b(k\.(yaml|cu|cl)|[ab]\.h):[1-9]\d*:`)
	localInclude   = regexp.MustCompile(`include "[ab]\.h"\n`)
)

// readsOrExplains imports a source, and generates from the draft and from a spec of its own.
func readsOrExplains(t *testing.T, name, source, a, b string) {
	const spec = "kernels:\n- &k {name: k, op: source, type: float32, sizes: {N: 4}, KEY, block: 1, threads: 1, args: {y: 'out []T', v: constant T}}\n" +
		"- {<<: *k, name: j, args: {}}\n"
	dir := folderOf(t, files{name: source, "a.h": a, "b.h": b})
	explains := func(err error) {
		if err == nil {
			return
		}
		for line := range strings.Lines(err.Error()) {
			if !placedInSource.MatchString(line) {
				t.Error(line)
			}
		}
	}
	draft, err := gen.Import(gen.ImportOptions{Files: []string{filepath.Join(dir, name)}, Dir: dir})
	explains(err)
	key := map[string]string{"k.cu": "cuda: k.cu", "k.cl": "opencl: k.cl, options: {opencl: [-cl-std=CL2.0]}"}[name]
	for i, text := range []string{string(draft), strings.Replace(spec, "KEY", key, 1)} {
		if text != "" {
			must(t, os.WriteFile(filepath.Join(dir, "k.yaml"), []byte(text), 0o600))
			_, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "kernels"})
			if explains(err); i == 0 && err != nil {
				t.Errorf("the draft does not generate: %v", err)
			}
		}
	}
}

// pieces are what bytes past ASCII stand for, so that a small mutation gives a whole word.
var pieces = strings.Split("__global__ void k|__global__ void j()|__kernel void k|__device__ |__constant__ |__managed__ |extern __shared__ |"+
	"template <|typename T|namespace |struct |enum |typedef |using |operator|static |const |extern \"C\" |float |int | v| N|__align__|"+
	"__launch_bounds__|reqd_work_group_size|cudaMemcpyToSymbol(|<<<|::|->|##|R\"(|/*|*/|//|\\\n|return |\n#define |\n#undef |\n#if |\n#if 0\n|"+
	"\n#ifndef |\n#else\n|\n#endif\n|\n#pragma once\n|\n#pragma unroll\n|\n#include \"a.h\"\n|\n#include \"b.h\"\n|\n#include <|() {}|;\n", "|")

func spelledOut(text []byte) string {
	var out strings.Builder
	for _, c := range text {
		if c >= 0x80 {
			out.WriteString(pieces[int(c)%len(pieces)])
		} else if c != 0 {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func FuzzReader(f *testing.F) {
	for _, source := range []string{
		"#include \"a.h\"\n__global__ void k(float *y) { *y = v + g(N); }\n__global__ void j() { static int n; n++; }",
		"#include <R\"(\n\n\n",
		"#define D(n) __global__ void n() {}\nD(j)\nnamespace a { template <class V, int M> __global__ void __launch_bounds__(M) k(V (*y)[M]) {} }",
		"typedef enum E : int { A } F; using P = float *; struct __align__(8) S { int a; } s;\nextern \"C\" { __global__ void k(P y, F e) { extern __shared__ int t[]; } }",
		"__device__ int c[2] = {1}, *p; __global__ void k() {\n#if A\nif (c[0]) {\n#else\n{\n#endif\natomicAdd(&c[1], 1); } }\n__global__ void j() { c[0]; } int main() { cudaMemcpyToSymbol(c, p); k<<<1, 1>>>(); }",
		"#include \"b.h\"\n__global int n; __kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(__global float *y, __local int t[]) { n++; } // \\\n",
	} {
		for mode := range uint8(4) {
			f.Add(mode, []byte(source), []byte("#if !defined(A)\n#define A\n#include \"b.h\"\n__constant__ float v;\n#endif"), []byte("#pragma once\n#include \"a.h\"\n#define N 4\nint g(int &x) { return x; }"))
		}
	}
	f.Fuzz(func(t *testing.T, mode uint8, source, a, b []byte) {
		text := spelledOut(source)
		if rest := localInclude.ReplaceAllString(text+spelledOut(a)+spelledOut(b), ""); strings.Contains(rest, "include") && strings.ContainsAny(rest, `/\`) {
			t.Skip("it could read any file")
		}
		if mode&1 != 0 { // kernels for the excerpt to leave out
			text = doubling(17, "__global__ void f%[1]dx%[2]d() {}") + "\n" + text
		}
		readsOrExplains(t, []string{"k.cu", "k.cl"}[mode>>1&1], text, spelledOut(a), spelledOut(b))
	})
}
