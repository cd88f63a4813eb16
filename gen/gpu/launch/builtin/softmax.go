package builtin

import "math"

// A Softmax follows scores that come a few at a time.
type Softmax[T float32 | float64] struct{ peak, total float64 }

// NewSoftmax returns one that has seen no score.
func NewSoftmax[T float32 | float64]() Softmax[T] { return Softmax[T]{peak: math.Inf(-1)} }

// Weigh turns further scores into their shares of all weight so far, and returns the share that the earlier ones keep.
// While every score is -Inf, all shares are 0.
func (s *Softmax[T]) Weigh(scores []T) (kept T) {
	earlier := *s
	for _, score := range scores {
		s.peak = max(s.peak, float64(score))
	}
	if math.IsInf(s.peak, -1) {
		clear(scores)
		return 0
	}
	weight := earlier.total * math.Exp(earlier.peak-s.peak)
	s.total = weight
	for i, score := range scores {
		scores[i] = T(math.Exp(float64(score) - s.peak))
		s.total += float64(scores[i])
	}
	for i := range scores {
		scores[i] *= T(1 / s.total)
	}
	return T(weight / s.total)
}

// HugeScore is where scores differ by so much that only their order counts.
const HugeScore = 0x1p60

// Squeezed brings a score into range, given the same times 2⁻¹⁶⁸. Four floats from HugeScore on become one.
func Squeezed(score, shrunk float32) float32 {
	if !IsFinite(score) {
		score = shrunk * 0x1p84 * 0x1p84
	}
	if Abs(score) < HugeScore || !IsFinite(score) && !IsFinite(shrunk) {
		return score
	}
	bits, from := math.Float32bits(Abs(score)), math.Float32bits(HugeScore)
	if !IsFinite(score) {
		bits = math.Float32bits(Abs(shrunk)) + 168<<23
	}
	return math.Float32frombits(math.Float32bits(score)&(1<<31) | (from + (bits-from)/4))
}
