package builtin

import "math"

// A Softmax follows scores that come a few at a time.
type Softmax struct{ peak, total float64 }

// NewSoftmax returns one that has seen no score.
func NewSoftmax() Softmax { return Softmax{peak: math.Inf(-1)} }

// Weigh turns further scores into their shares of all weight so far, and returns the share that the earlier ones keep.
// While every score is -Inf, all shares are 0.
func (s *Softmax) Weigh(scores []float64) (kept float64) {
	earlier := *s
	for _, score := range scores {
		s.peak = max(s.peak, score)
	}
	if math.IsInf(s.peak, -1) {
		clear(scores)
		return 0
	}
	kept = weightAt(earlier.peak - s.peak)
	s.total *= max(kept, 0)
	for i, score := range scores {
		scores[i] = weightAt(score - s.peak)
		s.total += max(scores[i], 0)
	}
	unit := 1 / s.total
	for i, weight := range scores {
		scores[i] = scaledWeight(weight, unit)
	}
	return scaledWeight(kept, earlier.total/s.total)
}

const liftRoot = 0x1p16

// weightAt is the exponential of a score's gap to the peak. One that could underflow is minus the root of that times Lift.
func weightAt(gap float64) float64 {
	if gap < -600 {
		fourth := math.Exp(gap / 4)
		return fourth * -liftRoot * fourth
	}
	return math.Exp(gap)
}

func scaledWeight(weight, by float64) float64 {
	if weight < 0 {
		return weight * math.Sqrt(by)
	}
	return weight * by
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

// A Mean is a sum of weighted values times Lift, and half the sum for when that overflows.
type Mean struct{ halved, lifted float64 }

// Add adds a value with a share that Weigh gave.
func (m *Mean) Add(share, value float64) {
	if share <= 0 {
		m.halved += value * 0x1p-1022 // which shows only if it is not finite
		m.lifted += value * share * share
		return
	}
	m.halved += value * (share / 2)
	m.lifted += value * (share * Lift)
}

// AddMean adds such a share of another sum.
func (m *Mean) AddMean(share float64, other Mean) {
	switch {
	case !IsFinite(other.lifted):
		m.Add(share, other.Value())
	case share < 0:
		m.lifted += other.lifted * (share / liftRoot) * (share / liftRoot)
	default:
		m.halved += other.halved * share
		m.lifted += other.lifted * share
	}
}

// Value is the more accurate of the two sums.
func (m *Mean) Value() float64 {
	switch {
	case IsFinite(m.lifted):
		return m.lifted / Lift
	case IsFinite(m.halved): // rounded shares can add up to more than 1
		return min(max(m.halved*2, -math.MaxFloat64), math.MaxFloat64)
	}
	return m.halved
}
