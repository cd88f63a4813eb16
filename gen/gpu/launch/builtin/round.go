package builtin

import (
	"math"

	"github.com/kerngen/kerngen/gen/gpu"
)

// ToFloat16 rounds to the nearest value that a float16 has, and ties to even.
func ToFloat16(x float32) float32 { return gpu.ToFloat16(x).Float32() }

// ToBFloat16 is the same for a bfloat16.
func ToBFloat16(x float32) float32 { return gpu.ToBFloat16(x).Float32() }

// ToTFloat32 is the same for 11 significant bits in the range of a float32.
func ToTFloat32(x float32) float32 {
	const dropped = 13
	if math.IsNaN(float64(x)) {
		return x
	}
	bits := math.Float32bits(x)
	return math.Float32frombits((bits + 1<<(dropped-1) - 1 + bits>>dropped&1) >> dropped << dropped)
}
