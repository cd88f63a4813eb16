package safety

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func repeated(n int, separator string, part func(i int) string) string {
	return strings.Join(gputest.Make(n, part), separator)
}

// doubling makes levels that each mention the one below; in the format, %[1]d is a level and %[2]d the one below.
func doubling(levels int, format string) string {
	return repeated(levels, "\n", func(i int) string { return fmt.Sprintf(format, i+1, i) })
}

func withBody(funcs, body string) files {
	return files{"k.yaml": fmt.Sprintf("funcs: %q\nkernels:\n- {name: k, op: map, args: {y: 'inout []int32'}, body: %q}\n", "const _ = 0\n"+funcs, body)}
}

func withOpenSize(funcs, body string) files {
	return files{"k.yaml": strings.Replace(withBody(funcs, body)["k.yaml"], "op: map", "op: map, sizes: {N: {min: 1, max: 100}}", 1)}
}

// TestWorkGrowsWithTheBody counts allocated bytes, which a busy machine leaves alone.
func TestWorkGrowsWithTheBody(t *testing.T) {
	each := func(n int, separator, format string) string {
		return repeated(n, separator, func(i int) string { return fmt.Sprintf(format, i+1) })
	}
	for name, spec := range map[string]func(n int) files{
		"checks between branches": func(n int) files { return withBody("", each(n, ";", "y += 9 / (y + %d); if y > 3 { y++ }")) },
		"chained constants": func(n int) files {
			return withOpenSize("const c0 = N\n"+doubling(n, "const c%[1]d = (c%[2]d + N/c%[2]d + 1) / 2"), fmt.Sprint("y = c", n))
		},
		"inlined calls": func(n int) files {
			return withBody("func f0() int { return index() }\n"+doubling(n, "func f%[1]d() int { return f%[2]d() + 1 }"), fmt.Sprintf("y = int32(f%d())", n))
		},
		"open arrays": func(n int) files { return withOpenSize("", each(n/2, ";", "var a%d [N+%[1]d]int32; y += a%[1]d[y]")) },
		"fields": func(n int) files {
			return withBody("type s struct{"+each(n, ";", "f%d int32")+"}", "var v s;"+each(n, ";", "y += v.f%d"))
		},
		"a list of cases": func(n int) files { return withBody("", "switch y { case "+each(10*n, ",", "%d")+": y++ }") },
		"operands of min": func(n int) files { return withBody("", "y = min("+each(10*n, ",", "y+%d")+")") },
	} {
		t.Run(name, func(t *testing.T) {
			allocated := func(n int) float64 {
				dir := folderOf(t, spec(n))
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				_, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "kernels"})
				runtime.ReadMemStats(&after)
				must(t, err)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			if ratio := allocated(400) / allocated(50); ratio > 12 {
				t.Errorf("8 times the text takes %.0f times the memory", ratio)
			}
		})
	}
}

// TestOddBodies has code that is valid Go, but that no kernel would be expected to hold.
func TestOddBodies(t *testing.T) {
	const funcs = `
		func at[A ~[N]int32](a A) int32 { return a[N-1] + int32(len(a)) }
		func over[V int8 | uint64](v V) V { return v/N + V(N) + N<<1 }
		func local[V any]() int32 { type p struct{ a [N]V }; var v p; return int32(len(v.a)) }
		func none() {}
		func two() (int32, int32) { return N, N }
		type box[V any] struct{ v V }`
	for body := range strings.Lines(`y = at([N]int32{})
		y = int32(over(int8(y))) + int32(over(uint64(y)))
		y = local[bool]() + local[box[int8]]()
		y = real(N) + imag(N)
		y = int32(real(complex(N, N)))
		y = int32(real(N * complex(1, 0)))
		y = int32(len(string(rune(N))))
		y = int32(len(string(rune(65))) + N)
		y = int32(string(rune(N))[0])
		_ = any(N)
		var e any = N; _ = e
		switch any(y) { case N, 3: }
		switch N { case 1, N + 100: y++ }
		switch N > 3 { case N > 4, true: y++ }
		_ = uintptr(N)
		_ = new(N)
		_ = nil == any(nil)
		_ = len([...]int{N: 1})
		_ = [...]int{N, N}[1]
		_ = box[[N]bool]{v: [N]bool{N > 1}}
		_ = [N]struct{}{} == [N]struct{}{}
		const (a = len([iota + N]int{}); b); y = int32(a + b)
		const (a, b int8 = N + iota, iota; c, d); y = int32(a + b + c + d)
		type a [len([N]int{})]int; var v a; y = int32(cap(v))
		y = min(two())
		y = N << y
		y = int32(1.0 << N >> 99)
		y = int32(sqrt(N) + where(N > 2, N*0.5, 1))
		y = int32(coord(N - N))
		for range N * 1.0 / 1 { y++ }
		for i := range uint8(N) { y += int32(i) }
		var a [-(-9223372036854775807 - N/N) >> 62]int32; y = a[0]
		y = int32(int64(y) + (-1 << 63 + N - N))
		(none)()`) {
		t.Run(strings.TrimSpace(body), func(t *testing.T) { generatesOrExplains(t, withOpenSize(funcs, body)) })
	}
}
