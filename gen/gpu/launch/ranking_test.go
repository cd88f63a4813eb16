package launch

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// One Ranking takes rows on both sides of the longest list that is kept by insertion.
func TestRankingIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, wanted := range []int{-1, 0, 1, mostInserted, mostInserted + 1, 200} {
		ranking := NewRanking[[2]uint32](&Call{workers: 1}, wanted)
		for _, width := range []int{1000, 0, 1, mostInserted + 1, mostInserted, 130, 2000} {
			keys, want := make([][2]uint32, width), make([]int, width)
			for column := range keys {
				keys[column], want[column] = [2]uint32{random.Uint32N(3), random.Uint32N(20) << 4}, column
				if ranking.MayTake(keys[column][1]) {
					ranking.Offer(keys[column], column)
				}
			}
			slices.SortStableFunc(want, func(a, b int) int {
				return cmp.Or(cmp.Compare(keys[a][1], keys[b][1]), cmp.Compare(keys[a][0], keys[b][0]))
			})
			if wanted >= 0 {
				want = want[:min(wanted, width)]
			}
			if got := ranking.Finish(); !slices.Equal(got, want) {
				t.Errorf("%d of %d: got %v, want %v", wanted, width, got, want)
			}
		}
	}
}
