package plain

// These are the elements and tables of the random kernels. Their fields have the names that the programs give any.

type tiny struct {
	f0 uint8
	f1 bool
}

type triple [3]int16

type padded struct {
	f0 int8
	f1 float32
	f2 triple
	f3 bool
}

// A wide has more than a sector between some of its fields.
type wide struct {
	f0 uint8
	f1 [5]int64
	f2 complex64
	f3 padded
}

var (
	primes  = [...]uint16{2, 3, 251, 32771, 65521}
	samples = [2]padded{{-128, 0.1, triple{1, 2: -32768}, true}, {f1: -3e38}}
)
