package ctext

import (
	"slices"
	"strings"
	"testing"
)

// Each source has the variable v, and marks with « and » the line that sets it, if it is an input of k.
func TestInputs(t *testing.T) {
	const (
		reads = "\n__global__ void k(float *y) { *y = v; }\n"
		sets  = "void f(float x) { cudaMemcpyToSymbol(v, &x, 4); }"
		set   = "«" + sets + "»"
	)
	for _, source := range []string{
		"__device__ float v;" + reads + set,
		"__constant__ float v = 0;" + reads + set,
		"static __device__ float u, v = 1;" + reads + "«void f() { CHECK(cudaMemcpyToSymbolAsync((const void *)&v, p, 4)); }»",
		"__device__ float v = 1;" + reads + `«void f() { cudaMemcpyToSymbol("v", p, 4); }»`,
		"__device__ float v = 1;" + reads + "«void f() { cudaGetSymbolAddress((void **)&p, v); }»",
		"namespace a { __device__ float v = 1; }" + reads + "«void f() { cudaMemcpyToSymbol(a::v, p, 4); }»",
		"#define SET(x, s) cudaMemcpyToSymbol(s, &x, 4)\n__device__ float v = 1;" + reads + "«void f(float x) { SET(x, v); }»",
		"template <class S> void up(S &s) { cudaMemcpyToSymbol(s, p, 4); }\n__device__ float v = 1;" + reads + "«void f() { up<float>(v); }»",
		"__managed__ float v = 1;" + reads + "«int main() { v = 2; }»",
		"__device__ float v; __device__ float g() { return fmaxf(v, 0); } __global__ void k(float *y) { *y = g(); }\n" + set,
		"__device__ P v; __global__ void k(float *y) { *y = v.a[1] * v.b; }\n" + set,
		"__device__ float *v; __global__ void k() { v[0] = 1; *v = 2; }\n" + set,
		"__device__ float v[4]; __device__ float g(float *p) { return p[0]; } __global__ void k(float *y) { *y = g(v); }\n" + set,
		"__device__ float v[4]; __global__ void k(float *y) { const float *p = v + 1; *y = __ldg(&v[0]) + *p; }\n" + set,
		"__device__ float v; __global__ void j() { float v = 1; }" + reads + set,
		"__device__ float v; «»" + reads,
		"__constant__ P v; «»\n__global__ void k(float *y) { *y = v.a; }",

		"__constant__ float v = 0;" + reads + "void f(float v) { cudaMemcpyToSymbol(u, &v, 4); cudaMemcpyFromSymbol(p, v, sizeof(v)); }",
		"extern __device__ float v; __device__ float v = 1;" + reads,
		"__device__ float v; __global__ void k(const float *v, float *y) { *y = *v; }\n" + sets,
		"__device__ float v; __global__ void k() {}\n" + sets,
		"__managed__ float v = 1;" + reads + "int main() { float v = 2; v++; }",
		"__device__ float v; __global__ void j() { v += 1; }" + reads + sets,
		"__device__ float v; __global__ void k() { atomicAdd(&v, 1); }\n" + sets,
		"__device__ P v[2]; __global__ void k() { v[1].a[0] <<= 1; }\n" + sets,
		"__device__ P v; __global__ void k() { v.push(1); }\n" + sets,
		"__device__ float v[4]; __global__ void k() { float *p = v + 1; *p = 0; }\n" + sets,
		"__device__ float v[4]; __device__ void g(int, float *p) { p[0] = 1; } __global__ void k() { g(1, v); }\n" + sets,
		"__device__ float v; __device__ void g(float &r) { r = 1; } __global__ void k() { g(v); }\n" + sets,
		"__device__ int v[4]; __device__ int &g() { return v[1]; } __global__ void k() { g() = 1; }\n" + sets,
		"__device__ int v; __global__ void k() { cuda::atomic_ref<int> r{v}; r++; }\n" + sets,
		"__device__ int v; __global__ void k() { library::update(v); }",
		"#define INC(x) ++(x)\n__device__ float v; __global__ void k() { INC(v); }",
		"#define DEF(name) __global__ void name() { v = 1; }\n__device__ float v; DEF(j)" + reads,
		"__device__ float v; __global__ void k() { asm(\"mov.f32 %0, 0;\" : \"=f\"(v)); }",
	} {
		want := 0
		before, after, isInput := strings.Cut(source, "«")
		if isInput && !strings.HasPrefix(after, "»") {
			want = 1 + strings.Count(before, "\n")
		}
		inputs := Scan(Split("f", marks.Replace(source))).Inputs("k")
		inputs = slices.DeleteFunc(inputs, func(in Input) bool { return in.Changed })
		if len(inputs) > 0 != isInput || isInput && (len(inputs) > 1 || inputs[0].Name.Text != "v" || inputs[0].Set.Line != want) {
			t.Errorf("%s\ngives %+v", source, inputs)
		}
	}
}

func TestResetsByTheHost(t *testing.T) {
	const (
		copies = "void f(int x) { cudaMemcpyToSymbol(v, &x, 4); }"
		counts = "__device__ int v; __global__ void k() { atomicAdd(&v, 1); }"
	)
	for source, want := range map[string]bool{
		counts + copies: true,
		counts + "void f() { cudaGetSymbolAddress(&p, v); cudaMemset(p, 0, 4); }":         true,
		"__device__ int v; __global__ void k(int *x) { if (*x) v = 1; }" + copies:         true,
		"__managed__ int v; __global__ void k() { v = v + 1; } int main() { v = 0; }":     true,
		counts + "void f() { cudaGetSymbolAddress(&p, v); cudaMemcpy(x, p, 4, toHost); }": false,
		counts + "__global__ void start(int first) { v = first; }" + copies:               false,
		"__device__ int v; __global__ void k() { if (++v == 9) v = 0; }" + copies:         false,
		counts: false,
	} {
		if inputs := Scan(Split("f", source)).Inputs("k"); (len(inputs) == 1 && inputs[0].Changed) != want {
			t.Errorf("%s\ngives %+v", source, inputs)
		}
	}
}
