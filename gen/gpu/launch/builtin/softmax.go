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

// ShrunkProduct is a*b times 2⁻⁸⁴ to a power. It scales the larger, as the other could underflow.
func ShrunkProduct(a, b float32, power int) float32 {
	if Abs(a) < Abs(b) {
		a, b = b, a
	}
	return float32(float32(math.Ldexp(float64(a), -84*power)) * b) // the conversion keeps Go from fusing
}

// Squeezed brings a score into range, given the same times 2⁻⁸⁴ to a power. Four floats from HugeScore on become one.
func Squeezed(score, shrunk float32, power int) float32 {
	if !IsFinite(shrunk) {
		return score
	} else if score = float32(math.Ldexp(float64(shrunk), 84*power)); Abs(score) < HugeScore {
		return score
	}
	bits, from := math.Float32bits(Abs(shrunk))+uint32(power)*84<<23, math.Float32bits(HugeScore)
	return math.Float32frombits(math.Float32bits(score)&(1<<31) | (from + (bits-from)/4))
}

// A Mean is a sum of weighted values, and the same times Lift, which may overflow.
type Mean struct{ plain, lifted float64 }

// MeanOf returns that of one value.
func MeanOf(value float64) Mean { return Mean{value, value * Lift} }

// Add adds a share of another.
func (m *Mean) Add(weight float64, term Mean) {
	m.plain += weight * term.plain
	m.lifted += weight * term.lifted
}

// Value is the more accurate of the two sums.
func (m *Mean) Value() float64 {
	if IsFinite(m.lifted) {
		return m.lifted / Lift
	}
	return m.plain
}
