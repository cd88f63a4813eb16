package search

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// problem has times from a table, else 1000 ns, with 5% of noise. A negative one is a wrong result.
func problem(seed uint64, times map[string]float64) Problem {
	noise := rand.New(rand.NewPCG(seed, 0))
	return Problem{
		Choices:  map[string][]int64{"a": {1, 2, 4}, "b": {1, 2}},
		Progress: func(float64) {},
		Prepare: func(knobs Knobs) (trial.Timer, error) {
			mean := cmp.Or(times[knobs.String()], 1000)
			if mean < 0 {
				return nil, errors.New("wrong")
			}
			return func() (time.Duration, error) { return time.Duration(mean * (1 + 0.05*noise.NormFloat64())), nil }, nil
		},
	}
}

func solve(ctx context.Context, t *testing.T, p Problem, budget time.Duration) Result {
	t.Helper()
	result, err := Run(ctx, p, time.Now().Add(budget))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFindsTheBestBehindRejectedCandidates(t *testing.T) {
	r := solve(t.Context(), t, problem(1, map[string]float64{"a=4": -1, "b=2": -1, "a=4 b=2": 500}), time.Hour)
	if r.Knobs.String() != "a=4 b=2" || r.Tried != 12 || r.Space != 12 || len(r.Rejected) != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestNoiseSeldomWins(t *testing.T) {
	fooled := 0
	for seed := range uint64(500) {
		if len(solve(t.Context(), t, problem(seed, nil), time.Hour).Knobs) > 0 {
			fooled++
		}
	}
	if fooled > 5 {
		t.Errorf("noise won %d of 500 searches", fooled)
	}
}

func TestAnEarlierResultStaysUnlessBeaten(t *testing.T) {
	for _, c := range []struct {
		earlier, other float64
		budget         time.Duration
		want           string
	}{{500, 500, time.Hour, "a=2"}, {500, 250, time.Hour, "b=1"}, {500, 250, 0, "a=2"}, {2000, 2000, time.Hour, ""}} {
		p := problem(2, map[string]float64{"a=2": c.earlier, "b=1": c.other})
		p.Earlier = Knobs{"a": 2}
		if got := solve(t.Context(), t, p, c.budget).Knobs.String(); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestAnInterruptKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := problem(3, map[string]float64{"a=1": 500, "b=2": 100})
	p.Progress = func(float64) { cancel() }
	if r := solve(ctx, t, p, time.Hour); r.Knobs.String() != "a=1" || r.Tried != 2 {
		t.Errorf("got %+v", r)
	}
}
