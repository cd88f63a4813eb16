package matmul_test

import (
	"testing"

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
		op: matmul, args: {a: "in [][2][k]int32", b: @"in [k][2]int32", k: int, c: "out [][2][2]int32"}, body: "c = dot(a, b)"
			only the rows of a product can be an argument; give its other extents a range under sizes, or use op: columns
		op: matmul, args: {a: "in [][2][3]int32", b: @"in [3][4]int32", c: "out [][2][4]int32"}, body: "c = dot(a, transposed(b))"
			b is [3][4], but in this product the right operand is [4][3]
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "c = dot(a, 2*@transposed(a))"
			transposed must be a whole operand of dot, as in dot(a, transposed(b))
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "@c = a * b"
			the body of a matmul calls dot once, not 0 times
		op: matmul, args: {a: &m "in [][2][2]int32", b: *m, c: "out [][2][2]int32"}, body: "@c = dot(a, b) + dot(b, a)"
			the body of a matmul calls dot once, not 2 times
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

func TestPlans(t *testing.T) {
	const kernel = `op: matmul, type: [float32, float16, float64], sizes: {M: &r {min: 1, max: 100000}, K: *r, N: *r}, ` +
		`args: {a: "in [][M][K]T", b: "in [][K][N]T", c: "out [][M][N]T"}, body: "c = dot(a, b)"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 M=4,16 K=16 N=16 $items=1000": "staged", "sm_90 M=4096 K=4096 N=4096 $items=1": "tiles TALL=128 WIDE=128",
		"sm_90 M=100000 K=4096 N=1 $items=1": "narrow", "sm_90 M=1 K=4096 N=4096 $items=1": "flat finish",
		"opencl M=100 K=100000 N=100 $items=1": "tiles finish", "cpu M=1,4096 K=16 N=16 $items=1": "loop",
	})
	plantest.Holds(t, kernel, "M=1,7,64,4097 K=1,64,40000 N=1,8,63,4096 $items=1,1000",
		"staged * $TILE >= $items && $TILE * $STAGED <= $maxShared && $TILE * $DOWN * $ACROSS <= $BLOCK && $DOWN * $HEIGHT >= M && $ACROSS * $WIDTH >= N",
		"tiles >= $items * ceildiv(M, $TALL) * ceildiv(N, $WIDE) && $TALL * $WIDE == $BLOCK * $HEIGHT * $WIDTH && 2 * $STEP * ($TALL + $WIDE) * bytes <= $maxShared",
		"$parts * $span >= K && ($parts == 1 || finish > 0 && scratch >= $parts * $items * M * N * bytes)",
		"$FEW == M || $FEW == N", "loop >= $items * ceildiv(M, $HEIGHT) * ceildiv(N, $WIDTH)")
}
