package lower_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestAccumRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "c[0] += x; @c[1] = max(c[1], x); @c[2] |= x"
			c has max here and += before; items run in no fixed order, so an accum argument has one kind of update
			c has |= here and += before; items run in no fixed order, so an accum argument has one kind of update
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "@c[0] = max(c[1], x); c[0] = min(c[0], @c[1])"
			an accum argument can only be updated, as in c[k] += v, c[k]++ or c[k] = max(c[k], v), or with min, |=, &= or ^=
			an accum argument can only be updated, as in c[k] += v, c[k]++ or c[k] = max(c[k], v), or with min, |=, &= or ^=
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "@c[[2]int32{x}[0]] = max(c[[2]int32{1}[0]], x)"
			an accum argument can only be updated, as in c[k] += v, c[k]++ or c[k] = max(c[k], v), or with min, |=, &= or ^=
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "c[0], @c[x] = max(c[0], 1), max(c[x], 2)"
			one assignment updates c twice, and Go would keep only the second where the bins are the same; split it
		op: map, args: {x: "in []int32", c: "accum []int32", n: "atomic [1]int32"}, body: "c[@atomicAdd(&n[0], 1)] = max(c[atomicAdd(&n[0], 1)], x)"
			this call stands on both sides, and would give two bins; keep its result in a variable
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "atomicAdd(@&c[0], x)"
			c is an accum argument, whose updates need no call; write c[k] += v, or give it the form atomic
		op: map, args: {x: "in []int32", c: "accum []int32"}, body: "@atomicMax(&c[0], x)"
			undefined: atomicMax; give the argument the form accum []T, and write c[k] = max(c[k], v)`)
}

func TestAtomicRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: map, args: {x: "in []int32", t: @"atomic []float32", u: @"atomic [2]uint16"}, body: "_ = x"
			atomic takes integers of 32 or 64 bits, not float32
			atomic takes integers of 32 or 64 bits, not uint16
		op: map, args: {x: "inout []int32", t: "atomic []int32"}, body: "x = @t[0]; @t[0] = x; @t[0]++; for _, x = range @t {}"
			an atomic argument is reached only through atomic calls, as in atomicLoad(&t[k]) and atomicStore(&t[k], v)
			an atomic argument is reached only through atomic calls, as in atomicLoad(&t[k]) and atomicStore(&t[k], v)
			an atomic argument is reached only through atomic calls, as in atomicLoad(&t[k]) and atomicStore(&t[k], v)
			an atomic argument is reached only through atomic calls, as in atomicLoad(&t[k]) and atomicStore(&t[k], v)
		op: map, args: {x: "inout []int32", t: "scatter []int32"}, body: "atomicAdd(@&x, 1); atomicAdd(@&t[0], 1); atomicStore[int32](@nil, 1)"
			atomicAdd takes an element of an argument of the form atomic []T, as in &t[k]
			atomicAdd takes an element of an argument of the form atomic []T, as in &t[k]
			atomicStore takes an element of an argument of the form atomic []T, as in &t[k]
		op: map, args: {x: "in []int32", t: "atomic []int32"}, body: "atomicAdd(@t[0], x)"
			atomicAdd takes the address of an element, as in &t[k]
		op: map, args: {x: "in []int32", t: "atomic []int32"}, body: "p := @&t[0]; atomicAdd(@p, x)"
			a pointer can only be a receiver or a parameter, and cannot be stored, compared or returned
			atomicAdd takes an element of an argument of the form atomic []T, as in &t[k]
		op: map, args: {x: "in []float32", c: "accum []float32"}, body: "@atomicAdd(&c[0], x)"
			float32 is no integer of 32 or 64 bits, which atomic calls need; an accum argument takes floats too`)
}

func TestAtomicCallsAreNotRepeated(t *testing.T) {
	plantest.Refuses(t, `
		op: scan, args: {y: "out []int32", t: "atomic [1]int32"}, body: "y = cumsum(@atomicAdd(&t[0], 1))"
			atomicAdd must run exactly once, so the operand of cumsum, which op: scan may work out several times, cannot depend on it; use a second kernel
		op: rows, args: {y: "out [][4]int32", t: "atomic [1]int32"}, body: "v, w := y, y; for range 3 { v = w; if @atomicLoad(&t[0]) > 0 { continue }; w++ }; y = sum(v)"
			atomicLoad must run exactly once, so the operand of sum, which op: rows may work out several times, cannot depend on it; use a second kernel
		op: matmul, args: {a: "in [][2][2]int32", b: "in [2][2]int32", y: "out [][2][2]int32", t: "atomic [1]int32"}, body: "y = dot(a+@atomicOr(&t[0], 1), b)"
			atomicOr must run exactly once, so the operand of dot, which op: matmul may work out several times, cannot depend on it; use a second kernel
		op: sort, args: {x: "inout []int32", t: "atomic [1]int32"}, body: "order(x, @atomicAdd(&t[0], 1))"
			atomicAdd must run exactly once, so the keys of order, which may be worked out several times, cannot depend on it; use a second kernel
		op: sort, args: {x: "in []int32", y: "out [2]int32", t: "atomic [1]int32"}, body: "order(x); if @atomicSwap(&t[0], 1) > 0 { return }; y = x"
			atomicSwap must run exactly once, so y, which a selection works out again for the items that it keeps, cannot depend on it; use a second kernel
		op: reduce, args: {x: "in []int32", t: "atomic [1]int32"}, body: "@atomicAdd(&t[0], sum(x))"
			each item writes to t by itself, and cannot see a total in the same pass; use a second kernel`)
}
