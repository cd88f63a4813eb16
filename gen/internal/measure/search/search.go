// Package search finds a kernel's fastest knobs, and tells a gain from noise.
package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// Knobs holds the values that differ from the defaults.
type Knobs map[string]int64

func (k Knobs) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(k)) {
		words = append(words, fmt.Sprintf("%s=%d", name, k[name]))
	}
	return strings.Join(words, " ")
}

// A Problem is one kernel to tune.
type Problem struct {
	Choices map[string][]int64 // for each knob, beside its default
	Earlier Knobs              // an earlier result, which stays unless it is beaten
	// Prepare builds a candidate and checks its results. An error rejects it.
	Prepare func(Knobs) (trial.Timer, error)
	// Progress is told the share of all candidates that has been tried.
	Progress func(share float64)
}

// A Result is the outcome of a search.
type Result struct {
	Knobs         Knobs // empty if nothing beats the defaults
	Before, After time.Duration
	Tried, Space  int
	Rejected      []error
}

type candidate struct {
	knobs Knobs
	timer trial.Timer // nil if it was rejected
	time  time.Duration
}

type searcher struct {
	Problem
	Result
	ranked []*candidate // the fastest first, the rejected last
	seen   map[string]*candidate
}

const (
	screenSamples = 5
	finalists     = 4
	finalRounds   = 9
	// By chance alone, one of two equals wins 13 of 15 rounds once in 270 times.
	duelRounds, duelWins = 15, 13
	leastGain            = 0.01
	closingSamples       = finalists*finalRounds + 2*duelRounds
)

// Run tries candidates until all are done, the deadline nears or ctx ends. In
// each case it then confirms the best so far with fresh samples.
func Run(ctx context.Context, p Problem, deadline time.Time) (Result, error) {
	s, space := &searcher{Problem: p, seen: map[string]*candidate{}}, 1.0
	for _, values := range p.Choices {
		space *= float64(len(values) + 1)
	}
	s.Space = int(min(space, math.MaxInt32))
	usual, err := s.try(Knobs{})
	if err != nil {
		return s.Result, err
	}
	knobs, more := p.Earlier, len(p.Earlier) > 0
	for {
		if !more {
			knobs, more = s.next()
			if !more || ctx.Err() != nil || time.Until(deadline) < closingSamples*s.ranked[0].time {
				break
			}
		}
		if _, err := s.try(knobs); err != nil {
			s.Rejected = append(s.Rejected, fmt.Errorf("%s: %w", knobs, err))
			if _, lost := usual.timer(); lost != nil {
				return s.Result, fmt.Errorf("%s left the device unusable: %w", knobs, err)
			}
		}
		more = false
		p.Progress(float64(s.Tried) / space)
	}
	err = s.confirm(usual)
	return s.Result, err
}

func (s *searcher) try(knobs Knobs) (*candidate, error) {
	c := &candidate{knobs: knobs, time: math.MaxInt64}
	timer, err := s.Prepare(knobs)
	if err == nil {
		var spent time.Duration
		if spent, err = timer.Median(context.Background(), screenSamples, 200*time.Millisecond); err == nil {
			c.timer, c.time = timer, spent
		}
	}
	s.Tried, s.seen[knobs.String()], s.ranked = s.Tried+1, c, append(s.ranked, c)
	slices.SortStableFunc(s.ranked, func(a, b *candidate) int { return cmp.Compare(a.time, b.time) })
	return c, err
}

// next changes one knob of the fastest candidate that has such a neighbour left.
// So a short search climbs, and a long one covers everything.
func (s *searcher) next() (Knobs, bool) {
	for _, c := range s.ranked {
		for _, name := range slices.Sorted(maps.Keys(s.Choices)) {
			for _, value := range s.Choices[name] {
				neighbour := maps.Clone(c.knobs)
				if neighbour[name] = value; s.seen[neighbour.String()] == nil {
					return neighbour, true
				}
			}
		}
	}
	return nil, false
}

// confirm picks among the leaders by new samples, as the best of many is partly
// the luckiest, and then makes that one earn its place on yet others.
func (s *searcher) confirm(usual *candidate) error {
	leaders := slices.DeleteFunc(slices.Clone(s.ranked[:min(finalists, len(s.ranked))]), func(c *candidate) bool { return c.timer == nil })
	if _, err := race(finalRounds, leaders...); err != nil {
		return err
	}
	best := slices.MinFunc(leaders, func(a, b *candidate) int { return cmp.Compare(a.time, b.time) })
	holder := usual
	for _, challenger := range slices.Compact([]*candidate{s.seen[s.Earlier.String()], best}) {
		if challenger == holder || challenger.timer == nil {
			continue
		}
		times, err := race(duelRounds, holder, challenger)
		if err != nil {
			return err
		}
		wins := 0
		for round := range duelRounds {
			if times[1][round] < times[0][round] {
				wins++
			}
		}
		if wins >= duelWins && float64(challenger.time) <= (1-leastGain)*float64(holder.time) {
			holder = challenger
		}
	}
	s.Knobs, s.Before, s.After = holder.knobs, usual.time, holder.time
	return nil
}

// race samples candidates in a rotating order, so that drift touches all alike, and renews their times.
func race(rounds int, candidates ...*candidate) ([][]time.Duration, error) {
	times := make([][]time.Duration, len(candidates))
	for round := range rounds {
		for turn := range candidates {
			i := (round + turn) % len(candidates)
			spent, err := candidates[i].timer()
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], spent)
		}
	}
	for i, c := range candidates {
		c.time = trial.Median(times[i])
	}
	return times, nil
}
