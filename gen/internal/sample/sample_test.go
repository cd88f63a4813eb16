package sample

import (
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/values"
)

func TestOnlyAShortOutputIsMeasuredAgainstTheInputs(t *testing.T) {
	s := Signature{Params: []Param{{Name: "x", Type: "T", Read: true}, {Name: "y", Type: "T", Written: true}}}
	for _, c := range []struct {
		got    string
		length int
		agrees bool
	}{{"2.4e-7", 1, true}, {"1e-4", 1, false}, {"NaN", 1, false}, {"2.4e-7", fewElements, false}} {
		repeated := func(value string) string { return strings.Join(slices.Repeat([]string{value}, c.length), ",") }
		example := Case{Type: "float32", Inputs: []Input{{Values: "0.5"}, {Count: int64(c.length), Want: repeated("4.8e-7")}}}
		job, err := s.Job(example, nil)
		gputest.Must(t, err)
		got, err := values.Parse(ir.Float32, repeated(c.got))
		gputest.Must(t, err)
		if err := s.CompareExample(example, job, [][]byte{nil, got.Data}); (err == nil) != c.agrees {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
