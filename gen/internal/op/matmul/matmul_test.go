package matmul_test

import (
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: matmul, args: {a: "in [][2][3]int32", b: @"in [][4][5]int32", c: "out [][2][5]int32"}, body: "c = dot(a, b)"
			b is [4][5], but in this product the right operand is [3][5]
		op: matmul, args: {a: @"in [][2][3]int32", b: @"in [][3][5]int32", c: "out [][5][2]int32"}, body: "c = dot(a, b)"
			a is [2][3], but in this product the left operand is [5][3]
			b is [3][5], but in this product the right operand is [3][2]
		op: matmul, sizes: {M: &r {min: 1, max: 9}, N: *r}, args: {a: "in [][M][M]int32", b: @"in [][N][N]int32", c: "out [][M][N]int32"}, body: "c = dot(a, b)"
			b is [N][N], but in this product the right operand is [M][N]
		op: matmul, args: {a: "in [][2][3]int32", b: "in [3][5]int32", bias: @"in [2]int32", c: "out [][2][5]int32"}, body: "c = dot(a, b) + bias"
			bias is [2], but in this product a value by column is [5]
		op: matmul, args: {a: @"in [][2][3]int32", b: "in [3][5]int32", c: "out [][2][5]int32"}, body: "c = dot(a, b) + a"
			a is [2][3], but in this product a matrix outside dot is [2][5]
		op: matmul, args: {a: "in [][2][3]int32", b: @"in [3]int32", c: "out [][2][1]int32"}, body: "c = dot(a, b)"
			b is an operand of dot, so it has two extents; for a vector, make one of them 1
		op: matmul, args: {a: "in [][2][3]int32", b: "in [3][1]int32", c: @"out [][2]int32"}, body: "c = dot(a, b)"
			an output of a matmul is a matrix, as in out [][M][N]T; for a vector, make an extent 1
		op: matmul, args: {a: @"in [7][2][2]int32", b: "in [2][2]int32", c: "out [][2][2]int32"}, body: "c = dot(a, b)"
			an array in a matmul has one or two extents; many matrices are [][M][K]T
		op: matmul, args: {a: @"inout [][2][2]int32", b: "in [2][2]int32"}, body: "a = dot(a, b)"
			a is an operand of dot, which other items read too, so it cannot be an output
		op: matmul, args: {a: "in [][2][k]int32", b: @"in [n][2]int32", k: int, n: int, c: "out [][2][2]int32"}, body: "c = dot(a, b)"
			b is [n][2], but in this product the right operand is [k][2]
		op: matmul, args: {a: "in [][2][3]int32", b: "in [3][2]int32", d: @"in [][2][2]int32", c: "out [][2][2]int32"}, body: "c = dot(a, b) + dot(d, b)"
			d is [2][2], but in this product the left operand is [2][3]
		op: matmul, sizes: {K: 10}, args: {a: "in [][2][K]int32", b: @"in [K/4][2]int32", c: "out [][2][2]int32"}, body: "c = dot(a, b)"
			b has a value for each 4 of K, so 4 must divide K
		op: matmul, sizes: {N: 4}, args: {a: "in [][2][2]int32", b: @"in [2][N/2]int32", c: "out [][2][N]int32"}, body: "c = dot(a, b)"
			b is [2][2], but in this product the right operand is [2][4]
		op: matmul, args: {a: &m "in [][2][2]int8", b: *m, d: @"in [2][2]int4", c: "out [][2][2]int8"}, body: "c = dot(a, b) + d"
			int4`+spec.PackedUse+`; the body uses d outside dot
		op: matmul, args: {a: @"lookup []int4", b: @"in [2]uint4", c: @"out [][2][2]int4"}, body: "c = 0"
			int4`+spec.PackedUse+`; elsewhere use uint8 and shifts
			uint4`+spec.PackedUse+`; elsewhere use uint8 and shifts
			int4`+spec.PackedUse+`; elsewhere use uint8 and shifts
		op: map, args: {a: @"in [][2][2]int4", c: "out []int8"}, body: "c = a[0][0]"
			int4`+spec.PackedUse+`; in op: map use uint8 and shifts
		op: matmul, type: [int8, @int4], args: {a: &m "in [][2][2]T", b: *m, c: "out [][2][2]int8"}, body: "c = dot(a, b)"
			T cannot be int4, which Go passes as uint8; name it in the argument's form
		op: matmul, args: {a: "in [][2][3]int32", b: @"in [3][4]int32", c: "out [][2][4]int32"}, body: "c = dot(a, transposed(b))"
			b is [3][4], but in this product the right operand is [4][3]
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = dot(a, 2*@transposed(a))"
			transposed must be a whole operand of dot, as in dot(a, transposed(b))
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "@c = a * b"
			the body of a matmul must call dot
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = `+strings.Repeat("dot(a, b) + ", 8)+`@dot(b, a)"
			a body calls dot at most 8 times; split the kernel
		op: matmul, args: {a: &m "in [][2][2]float32", b: *m, c: "out [][2][2]float32"}, body: "c = @dotScaled(a, b); order(c)"
			order keeps only the sums of the elements that it moves, so a body that calls it cannot call dotScaled
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = @dot(a*dot(a, b), b)"
			the operand of dot needs the result of another such call, but op: matmul makes one pass; use two kernels
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "@c = dot(a, 2)"
			each operand of dot must use an element of a matrix
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = @dot(a*int32(coord(1)), b)"
			an operand of dot serves many elements of the output, so it cannot use index() or coord()
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "if a > 0 { c = @dot(a, b) }"
			dot must stand outside loops and branches, as every item takes part; choose its operand with where
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = dot(@a[0], b)"
			a is already this item's element; write a with no index
		op: matmul, shape: [2, @2], args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = dot(a, b)"
			the shape of op: matmul has one extent; multiply these`)
}

// coversTiles says that each tile is one work or is cut into parts, which have room and are joined.
const coversTiles = "$works == $whole + ($count - $whole) * $parts && $pending >= ($works - $whole) * $TALL * $WIDE && " +
	"finish * $EACH * $BLOCK >= ($count - $whole) * $TALL * $WIDE * $joiners && scratch <= $scratchLimit"

func TestPlans(t *testing.T) {
	const kernel = `op: matmul, type: [float32, float16, float64], sizes: {M: &r {min: 1, max: 100000}, K: *r, N: *r}, ` +
		`args: {a: "in [][M][K]T", b: "in [][K][N]T", c: "out [][M][N]T"}, body: "c = dot(a, b)"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 M=4,16 K=16 N=16 $items=1000": "staged", "sm_90 M=4096 K=4096 N=4096 $items=1": "tiles finish TALL=128 WIDE=128 parts=2 span=3648",
		"sm_90 M=4096 K=1024 N=4096 $items=1": "tiles TALL=128", // its ends would be too short to pay
		"sm_90 M=28155 K=1203 N=121 $items=1": "tiles finish TALL=128 parts=2 span=1024",
		"sm_90 M=2056 K=3000 N=2056 $items=1": "tiles finish TALL=128 whole=264",
		"sm_90 M=100000 K=4096 N=1 $items=1":  "narrow", "sm_90 M=1 K=4096 N=4096 $items=1": "flat finish",
		"opencl M=100 K=100000 N=100 $items=1": "tiles finish", "cpu M=1,4096 K=16 N=16 $items=1": "loop",
	})
	plantest.Holds(t, kernel, "M=1,7,64,4097 K=1,64,40000 N=1,8,63,4096 $items=1,1000",
		"staged * $TILE >= $items && $TILE * $STAGED <= $maxShared && $TILE * $DOWN * $ACROSS <= $BLOCK && $DOWN * $HEIGHT >= M && $ACROSS * $WIDTH >= N",
		"tiles >= $items * ceildiv(M, $TALL) * ceildiv(N, $WIDE) && $TALL * $WIDE == $BLOCK * $HEIGHT * $WIDTH && 2 * $STEP * ($TALL + $WIDE) * bytes <= $maxShared",
		"$parts * $span >= K && ($parts - 1) * $span < K && scratch >= $pending * bytes", coversTiles,
		"$FEW > 0 && ($parts == 1 || finish > 0 && $pending == $parts * $items * M * N)",
		"$FEW == M || $FEW == N", "loop >= $items * ceildiv(M, $HEIGHT) * ceildiv(N, $WIDTH)")
}

func TestPlansForArguments(t *testing.T) {
	const kernel = `op: matmul, type: [float32, float16, float64], ` +
		`args: {m: int, k: int, n: int, a: "in [][m][k]T", b: "in [][k][n]T", c: "out [][m][n]T"}, body: "c = dot(a, b)"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 m=4095,4096 k=4096 n=4096 $items=1": "tiles finish TALL=128 LEFT_VECTOR=4 VECTOR=4",
		"sm_90 m=4097 k=4096 n=4096 $items=1":      "tiles TALL=128 LEFT_VECTOR=4 VECTOR=4",
		"sm_90 m=4096 k=4095,4096 n=4095 $items=1": "tiles finish TALL=128 LEFT_VECTOR=1 VECTOR=1",
		"sm_90 m=100000 k=4096 n=1 $items=1":       "narrow VECTOR=4", "sm_90 m=100000 k=4095 n=1 $items=1": "narrow VECTOR=1",
		"sm_90 m=1 k=4095 n=4096 $items=1": "flat finish VECTOR=4", "sm_90 m=1,64 k=0 n=1,64 $items=1": "loop",
	})
	plantest.Holds(t, kernel, "m=0,1,7,4097 k=0,1,64,40000 n=0,1,63,4096 $items=1,1000",
		"$parts * $span >= k", "loop >= $items * ceildiv(m, $HEIGHT) * ceildiv(n, $WIDTH)", "tiles >= $items * ceildiv(m, $TALL) * ceildiv(n, $WIDE)")
}

func TestItemsWithAValueEachAreStacked(t *testing.T) {
	const kernel = `op: matmul, type: float32, args: {a: "in [][1][64]T", s: "in []T", b: "in [64][4096]T", c: "out [][1][4096]T"}, body: `
	plantest.Chooses(t, kernel+`"c = dot(a, b) * s"`, map[string]string{"sm_90 $items=4096": "tiles"})
	plantest.Chooses(t, kernel+`"c = dot(a * s, b)"`, map[string]string{"sm_90 $items=4096": "flat"})
}

func TestDotsShareOperands(t *testing.T) {
	for body, want := range map[string][3]int{
		"c = dot(a, b) * dot(a, d)":                            {1, 2, 2},
		"c = dot(2*a, b) * dot(2*a, b)":                        {1, 1, 1},
		"c = dot(2*a, b) * dot(3*a, b)":                        {2, 1, 2},
		"c = dot(a, b) * dot(transposed(a), b)":                {2, 1, 2},
		"x := a; c = dot(x, b); x++; c += dot(x, b)":           {2, 1, 2},
		"c = dot(a, b) + dot(d, b) + dot(a, d) + dot(d, d)":    {2, 2, 4},
		"c = dot(a, b) + int32(dot(int64(a), int64(b)) >> 32)": {2, 2, 2},
	} {
		p := plantest.Plan(t, `op: matmul, args: {a: &m "in [][2][2]int32", b: *m, d: *m, c: "out [][2][2]int32"}, body: "`+body+`"`).Variants[0].Program
		if got := [3]int{len(p.Lefts), len(p.Rights), len(p.Products)}; got != want {
			t.Errorf("%s has %v left operands, right ones and products, want %v", body, got, want)
		}
	}
}

func TestGroupsThatAreArgumentsAreNotStagedInFixedRoom(t *testing.T) {
	const kernel = `op: matmul, args: {g: int, a: &m "in [][32][32]bfloat16", b: *m, s: "in [][32/g][32]bfloat16", c: "out [][32][32]float32"}, body: `
	plantest.Chooses(t, kernel+`"c = dot(a, toBFloat16(b*s))"`, map[string]string{"sm_80 g=4 $items=100": "fragments BLOCK=128"})
	plantest.Chooses(t, kernel+`"c = dot(a, b*s)"`, map[string]string{"sm_80 g=4 $items=100": "tiles"})
}

func TestSplitsKeepToTheScratchLimit(t *testing.T) {
	const kernel = `op: matmul, type: float32, sizes: {M: &r {min: 1, max: 100000}, K: *r, N: *r}, ` +
		`args: {a: "in [][M][K]T", b: "in [][N][K]T", c: "out [][M][N]T"}, body: "c = dot(a, transposed(b))"`
	plantest.Holds(t, kernel, "M=2,300 K=4096 N=3,4096 $items=1 $scratchLimit=0,65536", "scratch <= $scratchLimit")
}
