package diag

import "testing"

func TestSwapIsOneEditAmongOthers(t *testing.T) {
	for _, word := range []string{"test", "tetss", "testst"} {
		if got := Meant(word, []string{"kernels", "tests"}); got != "tests" || distance(word, got) != 1 {
			t.Errorf("%s suggests %q, at a distance of %d; want tests, at 1", word, got, distance(word, got))
		}
	}
}
