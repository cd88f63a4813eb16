package tokenizer

import (
	"container/heap"
	"math"
	"slices"
)

// A pair is two neighbouring tokens that together are another.
type pair struct {
	at                  int
	left, right, joined int32
	score               float64
}

// pairs is a heap with the best score on top, and of those the first.
type pairs []pair

func (p pairs) Len() int      { return len(p) }
func (p pairs) Swap(i, j int) { p[i], p[j] = p[j], p[i] }
func (p *pairs) Push(x any)   { *p = append(*p, x.(pair)) }

func (p pairs) Less(i, j int) bool {
	return p[i].score > p[j].score || p[i].score == p[j].score && p[i].at < p[j].at
}

func (p *pairs) Pop() (last any) {
	*p, last = (*p)[:len(*p)-1], (*p)[len(*p)-1]
	return last
}

// join joins the best pair until none is left.
func (t *Tokenizer) join(tokens []int32) []int32 {
	const gone = -1
	tokens = slices.Concat([]int32{gone}, tokens, []int32{gone})
	before, after := make([]int, len(tokens)), make([]int, len(tokens))
	var best pairs
	offer := func(at int) {
		if left, right := tokens[at], tokens[after[at]]; min(left, right) >= firstByte+256 {
			if joined, known := t.tokens[t.pieces[left]+t.pieces[right]]; known && !math.IsInf(t.scores[joined], -1) {
				heap.Push(&best, pair{at, left, right, joined, t.scores[joined]})
			}
		}
	}
	for at := range len(tokens) - 1 {
		after[at], before[at+1] = at+1, at
		offer(at)
	}
	for len(best) > 0 {
		p := heap.Pop(&best).(pair)
		if next := after[p.at]; tokens[p.at] == p.left && tokens[next] == p.right { // or else one has been joined since
			tokens[p.at], tokens[next] = p.joined, gone
			after[p.at], before[after[next]] = after[next], p.at
			offer(before[p.at])
			offer(p.at)
		}
	}
	return slices.DeleteFunc(tokens, func(token int32) bool { return token == gone })
}
