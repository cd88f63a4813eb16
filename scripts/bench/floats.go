package main

import (
	"math"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
)

// A float is a type that a workload may be stored in.
type float interface {
	gpu.Float16 | gpu.BFloat16 | float32 | float64
}

// stored rounds values to T. It returns them as T and as float32, with T's size.
func stored[T float](values []float32) (typed []T, rounded []float32, bytes int) {
	var converted any = values
	switch any(*new(T)).(type) {
	case gpu.Float16:
		halves := mapped(values, gpu.ToFloat16)
		converted, values = halves, mapped(halves, gpu.Float16.Float32)
	case gpu.BFloat16:
		halves := mapped(values, gpu.ToBFloat16)
		converted, values = halves, mapped(halves, gpu.BFloat16.Float32)
	case float64:
		converted = mapped(values, func(v float32) float64 { return float64(v) })
	}
	return converted.([]T), values, int(unsafe.Sizeof(*new(T)))
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	inParts(len(values), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			converted[i] = convert(values[i])
		}
	})
	return converted
}

// nearStored is near for a value that was then rounded to T.
func nearStored[T float](got T, want, tolerance float64) error {
	switch got := any(&got).(type) {
	case *gpu.Float16:
		return near(got.Float32(), want, tolerance+max(0x1p-11*math.Abs(want), 0x1p-25))
	case *gpu.BFloat16:
		return near(got.Float32(), want, tolerance+0x1p-8*math.Abs(want))
	case *float64:
		return near(float32(*got), want, tolerance)
	}
	return near(any(got).(float32), want, tolerance)
}
