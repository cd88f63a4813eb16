package safety

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
)

var placed = regexp.MustCompile(`\bk\.(yaml|cu|cl):\d+`)

// generatesOrExplains checks that a spec gives files, or errors that have a place.
func generatesOrExplains(t *testing.T, contents files) {
	dir := folderOf(t, contents)
	if _, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "kernels"}); err != nil {
		if first, _, _ := strings.Cut(err.Error(), "\n"); !placed.MatchString(first) {
			t.Error(err)
		}
	}
}

func FuzzArgumentForms(f *testing.F) {
	ops := []string{"map", "reduce", "scan", "rows", "columns", "histogram", "stencil", "transpose", "matmul", "sort", "attention"}
	for i, form := range []string{"in [][N]T", "out T", "inout []T", "in [][n]T", "out [N]T", "accum [N]T", "window [2*N+1]T", "lookup []T", "in [N][N]T", "in batch []T", "scatter []T", "int"} {
		f.Add(uint8(i), form, "in []T", "y = T(n)")
	}
	f.Add(uint8(8), "in [][N][N]T", "in [N][N]T", "y = dot(a, b)")
	f.Add(uint8(0), "in [][N]T", "in [-9223372036854775807-N/N]T", "y = a[N-1]")
	f.Add(uint8(0), "in [][N]T", "in [2*N]T", "const c = 1<<63 >> N; var v [N*N%7+1]T; y = v[0] + b[len(a)] + c/(N*0.1)")
	f.Add(uint8(3), "in [][N]T", "in [N]T", "y = sum(a * b)")
	f.Fuzz(func(t *testing.T, op uint8, a, b, body string) {
		generatesOrExplains(t, files{"k.yaml": fmt.Sprintf("kernels:\n- {name: k, op: %s, type: float32, sizes: {N: {min: 1, max: 9}}, args: {n: int, a: %+q, b: %+q, y: 'out []T'}, body: %+q}\n",
			ops[int(op)%len(ops)], a, b, body)})
	})
}

func FuzzSignatures(f *testing.F) {
	f.Add(`extern "C" __global__ void k(int n, float *__restrict__ y) {}`, `__kernel void k(const int n, __global float *y) {}`)
	f.Add("#define P float *\ntemplate <class V> __global__ void __launch_bounds__(32) k(int n, /* ) */ V y[]) { \"}\"; }", "#if 0\nkernel void k(\n#endif\nkernel void k(int, global T *restrict y);")
	f.Fuzz(func(t *testing.T, cuda, opencl string) {
		if strings.Contains(cuda+opencl, "include") {
			t.Skip("it could read any file")
		}
		generatesOrExplains(t, files{
			"k.yaml": "kernels:\n- {name: k, op: source, type: float32, cuda: k.cu, opencl: k.cl, entry: k, block: 32, threads: n, args: {n: int32, y: 'out [n]T'}}\n",
			"k.cu":   cuda, "k.cl": opencl,
		})
	})
}
