package sample

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

// jitterSeeds miss a near tie about once in 2^24 times.
const jitterSeeds = 48

// A doubt is what the runs so far say about one output of order.
type doubt struct {
	Param
	operand  int
	want     values.Array // with its padding cleared, as are all elements here
	homes    map[string][]int64
	moved    []bool             // the places that have changed
	strays   []int64            // for each wanted element, the furthest that it has been from its place
	furthest int64              // of all of those
	guests   map[int64][]string // the elements that a selection has had at a place, though it wants them nowhere
	permuted bool               // whether it has always had the same elements, unlike a selection with a near tie at its end
	match    func(got, want []byte) bool
}

func withoutPadding(operand trial.Operand, data []byte) values.Array {
	return arrayOf(operand, data).Only(func(*ir.Type) bool { return true })
}

func (s Signature) newDoubt(job trial.Job, operand int, wanted []byte) *doubt {
	want := withoutPadding(job.Operands[operand], wanted)
	d := &doubt{
		Param: s.Params[operand], operand: operand, want: want, homes: map[string][]int64{}, guests: map[int64][]string{},
		moved: make([]bool, want.Len()), strays: make([]int64, want.Len()), permuted: true,
		match: values.Matcher(want, func(column values.Array) values.Tolerance { return s.runTolerance(job, column) }),
	}
	for at := range want.Len() {
		d.homes[string(want.Element(at))] = append(d.homes[string(want.Element(at))], at)
	}
	return d
}

// excuseNearTies returns the outputs with the wanted elements in each place that a near tie can change. It finds those
// by running the marking form, whose keys move within their error.
func (s Signature) excuseNearTies(job trial.Job, got, want [][]byte, marker trial.Executor) ([][]byte, error) {
	var doubts []*doubt
	excused, ordered := slices.Clone(got), make([][]byte, len(want))
	for i, p := range s.Params {
		if p.Unsettled && !p.Racy && want[i] != nil && !bytes.Equal(got[i], want[i]) {
			excused[i], ordered[i] = bytes.Clone(got[i]), want[i]
			doubts = append(doubts, s.newDoubt(job, i, want[i]))
		}
	}
	relative := s.ownTolerance(job, ir.Float64).Relative
	for seed := 0; ; seed++ {
		wrongPlaces := compare(job, excused, ordered, s.runTolerance)
		sortedGot, sortedWant := make([][]byte, len(want)), make([][]byte, len(want))
		for _, d := range doubts {
			if i := d.operand; d.permuted && seed > 0 {
				sortedGot[i], sortedWant[i] = d.sorted(job, got[i]), d.sorted(job, want[i])
			}
		}
		wrongElements := compare(job, sortedGot, sortedWant, s.runTolerance)
		if wrongPlaces == nil && wrongElements != nil && seed == jitterSeeds {
			return nil, fmt.Errorf("once sorted, %w", wrongElements)
		} else if wrongPlaces == nil && wrongElements == nil || seed == jitterSeeds {
			return excused, nil // the caller reports what is left
		}
		again := job
		again.Operands = slices.Concat(job.Operands, markerOperands(float64(seed), relative, relative*inputMagnitude(job, anyLength)))
		moved, err := marker(again)
		if err != nil {
			return nil, fmt.Errorf("looking for near ties: %w", err)
		}
		for _, d := range doubts {
			d.learn(withoutPadding(job.Operands[d.operand], moved[d.operand]))
			d.excuse(arrayOf(job.Operands[d.operand], excused[d.operand]))
		}
	}
}

// learn takes one more run's output. Of equal elements, it takes the nearest to have moved.
func (d *doubt) learn(now values.Array) {
	d.permuted = d.permuted && bytes.Equal(now.Sorted().Data, d.want.Sorted().Data)
	for at := range now.Len() {
		element := string(now.Element(at))
		if element == string(d.want.Element(at)) {
			continue
		}
		d.moved[at] = true
		homes := d.homes[element]
		next, _ := slices.BinarySearch(homes, at)
		if homes == nil && !slices.Contains(d.guests[at], element) {
			d.guests[at] = append(d.guests[at], element)
		} else if homes != nil {
			if next == len(homes) || next > 0 && at-homes[next-1] < homes[next]-at {
				next--
			}
			home := homes[next]
			d.strays[home] = max(d.strays[home], at-home, home-at)
			d.furthest = max(d.furthest, d.strays[home])
		}
	}
}

// excuse puts the wanted elements into got, up to the first place that no near tie explains.
func (d *doubt) excuse(got values.Array) {
	for at := range got.Len() {
		if !d.match(got.Element(at), d.want.Element(at)) && (!d.moved[at] || !d.isNearby(got.Element(at), at)) {
			return
		}
		copy(got.Element(at), d.want.Element(at))
	}
}

// isNearby lets an element be strayShare times as far from its place as it has been. Among keys that
// are all equal, the runs may move one by only a quarter of their range, and a device by all of it.
func (d *doubt) isNearby(element []byte, at int64) bool {
	const strayShare = 4
	isElement := func(guest string) bool { return d.match(element, []byte(guest)) }
	for distance := range strayShare*d.furthest + 1 {
		for _, place := range []int64{at - distance, at + distance} {
			if place < 0 || place >= d.want.Len() {
				continue
			}
			if distance <= strayShare*d.strays[place] && d.match(element, d.want.Element(place)) || slices.ContainsFunc(d.guests[place], isElement) {
				return true
			}
		}
	}
	return false
}
