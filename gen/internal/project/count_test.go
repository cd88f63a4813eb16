package project

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
)

func TestShapesMeetTheItemCount(t *testing.T) {
	for _, c := range []struct {
		shape       string
		asked, want int64
	}{
		{"[h, w]", 1000, 1000}, {"[h, w]", 1 << 21, 1 << 21}, {"[d, h, w]", 6000, 6000}, {"[h-2, 2*w]", 1000, 1000},
		{"[h-2, w-2]", 1, 1}, {"[w/4]", 1000, 1000}, {"[w, w]", 1000, 1024}, {"[w, 3]", 1000, 999}, {"[h, w]", 1009, 1008},
	} {
		s, err := Load(gputest.File(t, "k.yaml", "kernels:\n- {name: k, op: map, args: {d: int, h: int, w: int, y: 'out []int8'}, body: y = 1, shape: "+c.shape+"}"))
		gputest.Must(t, err)
		in, err := recipe.Gather(s.Kernels[0], recipe.Request{Items: c.asked}, recipe.Scale{})
		if gputest.Must(t, err); in.Items() != c.want {
			t.Errorf("%s has %d items for %d, want %d", c.shape, in.Items(), c.asked, c.want)
		}
	}
}
