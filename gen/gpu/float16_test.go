package gpu_test

import (
	"fmt"
	"math"
	"testing"
	"unsafe"

	"github.com/x448/float16"

	"github.com/kerngen/kerngen/gen/gpu"
)

func reinterpret[To, From any](v From) To { return *(*To)(unsafe.Pointer(&v)) }

func sameFloat(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

// eachRoundingCase visits every sign, exponent and kept fraction of both
// formats, with dropped bits at and on either side of zero and of a tie.
func eachRoundingCase(visit func(float32)) {
	for high := range uint32(1 << 20) {
		for _, low := range []uint32{0, 1, 1 << 11, 1<<12 - 1} {
			visit(math.Float32frombits(high<<12 | low))
		}
	}
}

func TestFloat16(t *testing.T) {
	for bits := range 1 << 16 {
		got, want := reinterpret[gpu.Float16](uint16(bits)).Float32(), float16.Frombits(uint16(bits)).Float32()
		if !sameFloat(got, want) {
			t.Fatalf("%#04x widens to %v, want %v", bits, got, want)
		}
	}
	eachRoundingCase(func(f float32) {
		if got, want := reinterpret[uint16](gpu.ToFloat16(f)), float16.Fromfloat32(f).Bits(); got != want {
			t.Fatalf("%x rounds to %#04x, want %#04x", f, got, want)
		}
	})
}

func TestBFloat16(t *testing.T) {
	for bits := range uint32(1 << 16) {
		if got := reinterpret[gpu.BFloat16](uint16(bits)).Float32(); math.Float32bits(got) != bits<<16 {
			t.Fatalf("%#04x widens to %v", bits, got)
		}
	}
	eachRoundingCase(func(f float32) {
		_, exponent := math.Frexp(float64(f))
		lastPlace := math.Ldexp(1, max(exponent, -125)-8)
		want := math.RoundToEven(float64(f)/lastPlace) * lastPlace
		if math.Abs(want) > math.MaxFloat32 {
			want = math.Copysign(math.Inf(1), want)
		}
		if got := gpu.ToBFloat16(f).Float32(); !sameFloat(got, float32(want)) {
			t.Fatalf("%x rounds to %x, want %x", f, got, want)
		}
	})
}

func ExampleFloat16() {
	fmt.Println(gpu.ToFloat16(0.1), gpu.ToFloat16(65520), gpu.ToBFloat16(257))
	// Output: 0.099975586 +Inf 256
}
