package model

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
)

// ReadCheckpoint checks the header of a file in the format of llama2.c against its size. The weights are read as they are loaded.
func ReadCheckpoint(name string, file io.ReaderAt, size int64) (Weights, error) {
	var h [7]int32
	if size < int64(binary.Size(h)) {
		return Weights{}, fmt.Errorf("%s: %d bytes are too few for a checkpoint's header", name, size)
	}
	if err := binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &h); err != nil {
		return Weights{}, fmt.Errorf("%s: %w", name, err)
	}
	s := Shape{int(h[0]), int(h[1]), int(h[2]), int(h[3]), int(h[4]), max(int(h[5]), -int(h[5])), int(h[6])}
	if err := s.Check(); err != nil {
		return Weights{}, fmt.Errorf("%s is not a llama2.c checkpoint of float32 weights: %w", name, err)
	}
	starts, end := map[Tensor]int{}, len(h) // in words, of which Check allows fewer than 2⁶³
	for t := Embedding; t <= FinalNorm; t++ {
		if starts[t] = end; t == Embedding || t == FinalNorm {
			end += s.Length(t)
		} else {
			end += s.Layers * s.Length(t)
		}
	}
	end += s.Longest * s.head() // a table that is no longer used
	if starts[Classifier] = starts[Embedding]; h[5] < 0 {
		starts[Classifier], end = end, end+s.Length(Classifier)
	}
	if size%4 != 0 || size/4 != int64(end) {
		return Weights{}, fmt.Errorf("%s has %d bytes, but its header, %+v, calls for %.0f", name, size, s, 4*float64(end))
	}
	return Weights{s, func(_ gpu.Queue, t Tensor, layer int, to *gpu.Buffer[float32]) error {
		values, at := make([]float32, to.Len()), 4*int64(starts[t]+layer*to.Len())
		if err := binary.Read(io.NewSectionReader(file, at, size-at), binary.LittleEndian, values); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if i := slices.IndexFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }); i >= 0 {
			return fmt.Errorf("%s is damaged: at byte %d, a weight of the %v of layer %d is %v", name, at+4*int64(i), t, layer, values[i])
		}
		if t >= FinalNorm && !slices.ContainsFunc(values, func(v float32) bool { return v != 0 }) { // as an unfinished download has
			return fmt.Errorf("%s is damaged: from byte %d, the %v is all zeros", name, at, t)
		}
		return to.Write(values)
	}}, nil
}
