package formula

// Cuts is into how many parts, up to most, to cut each of some jobs of a length, so that they end soonest.
// A wave runs so many jobs or parts as there are slots, and a part takes toll longer than its share.
func Cuts(jobs, slots, length, toll, most Operand) *Formula {
	return Apply("$cuts", Of(jobs), Of(slots), Of(length), Of(toll), Of(most))
}

// maxWaves bounds the search. With so many, at most a fifth of the slots stay idle.
const maxWaves = 4

func cuts(jobs, slots, length, toll, most int64) int64 {
	best, soonest := int64(1), float64(length)
	for waves := int64(1); waves <= maxWaves && jobs > 0; waves++ {
		parts := max(min(waves*slots/jobs, most), 1)
		if time := float64(waves) * float64(length/parts+toll); time < soonest {
			best, soonest = parts, time
		}
	}
	return best
}

func (f *Formula) compileCuts(names []string) Func {
	var operands [5]Func
	for i := range operands {
		operands[i] = f.operands[i].compile(names)
	}
	return func(values []int64) (_ int64, err error) {
		var v [len(operands)]int64
		for i, operand := range operands {
			if v[i], err = operand(values); err != nil {
				return 0, err
			}
		}
		return cuts(v[0], v[1], v[2], v[3], v[4]), nil
	}
}
