package check

// randomSource holds the built-ins that are written in the body language, so
// that all devices run one text. Each float operation in it is correctly rounded
// and never fused, which gives the same bits everywhere.
const randomSource = `
// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw.
func philox(counter [4]uint32, key [2]uint32) [4]uint32 {
	for range 10 {
		p, q := 0xD2511F53*uint64(counter[0]), 0xCD9E8D57*uint64(counter[2])
		counter = [4]uint32{uint32(q>>32) ^ counter[1] ^ key[0], uint32(q), uint32(p>>32) ^ counter[3] ^ key[1], uint32(p)}
		key = [2]uint32{key[0] + 0x9E3779B9, key[1] + 0xBB67AE85}
	}
	return counter
}

func _draw(seed uint64, n int, stream uint32) (uint64, uint64) {
	words := philox([4]uint32{uint32(n), uint32(n >> 32), stream, 0}, [2]uint32{uint32(seed), uint32(seed >> 32)})
	return uint64(words[0])<<32 | uint64(words[1]), uint64(words[2])<<32 | uint64(words[3])
}

// _fraction keeps as many leading bits as F holds exactly, as a number in [0, 1).
func _fraction[F float](bits uint64) F {
	var one F = 1
	if one+0x1p-30 == one {
		return F(F(uint32(bits>>40)) * 0x1p-24)
	}
	return F(F(bits>>11) * 0x1p-53)
}

func uniform[F float](seed uint64, n int) F {
	bits, _ := _draw(seed, n, 0)
	return _fraction[F](bits)
}

// _minusLog is -ln(bits / 2⁶⁴), from the series of 2 atanh((m-1) / (m+1)) for m near 1.
func _minusLog[F float](bits uint64) F {
	halvings := leadingZeros(bits)
	m := _fraction[F](bits << uint(halvings))
	if m < 0.7071067811865476 {
		m, halvings = m+m, halvings+1
	}
	s := (m - 1) / (m + 1)
	square := F(s * s)
	var series F = 2.0 / 21
	for _, c := range [...]F{2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2} {
		series = F(series*square) + c
	}
	return F(F(int32(halvings))*0.6931471805599453) - F(s*series)
}

// _sine is sin(x) for |x| up to π/2, from its Taylor series.
func _sine[F float](x F) F {
	square := F(x * x)
	var series F = 1
	for _, c := range [...]F{1.0 / 420, 1.0 / 342, 1.0 / 272, 1.0 / 210, 1.0 / 156, 1.0 / 110, 1.0 / 72, 1.0 / 42, 1.0 / 20, 1.0 / 6} {
		series = 1 - F(series*F(square*c))
	}
	return F(x * series)
}

// The Box-Muller transform.
func normal[F float](seed uint64, n int) F {
	radius, angle := _draw(seed, n, 1)
	return F(sqrt(2*_minusLog[F](radius|1)) * _sine(F((_fraction[F](angle)-0.5)*3.141592653589793)))
}
`
