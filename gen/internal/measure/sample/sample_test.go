package sample

import (
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

var unary = Signature{Params: []Param{{Name: "x", Type: "T", Read: true}, {Name: "y", Type: "T", Written: true}}}

func times(n int, value string) string { return strings.Repeat(value+",", n-1) + value }

func floats(t *testing.T, list string) [][]byte {
	array, err := values.Parse(ir.Float32, list)
	gputest.Must(t, err)
	return [][]byte{nil, array.Data}
}

func example(elementType, x, want string) Case {
	return Case{Type: elementType, Inputs: []Input{{Values: x}, {Count: int64(strings.Count(want, ",") + 1), Want: want}}}
}

func TestAgreementOfRuns(t *testing.T) {
	for name, c := range map[string]struct {
		x, got, want string
		agrees       bool
	}{
		"one point cancels":            {"0.5", "2.4e-7", "4.8e-7", true},
		"one point is wrong":           {"0.5", "1e-4", "4.8e-7", false},
		"one point is NaN":             {"0.5", "NaN", "4.8e-7", false},
		"many points are wrong":        {"0.5", times(8, "2.4e-7"), times(8, "4.8e-7"), false},
		"a small result of many items": {times(1031, "0.5"), "0", "1e-6", false},
		"one of many cancels":          {"1", times(9, "300") + ",1e-3", times(9, "300") + ",2e-3", true},
		"most of many cancel":          {"1", times(15, "1e-7") + ",1", times(15, "-1e-7") + ",1", true},
		"beside an outlier":            {"1", times(99, "2") + ",1e30", times(99, "1") + ",1e30", false},
		"beside an infinity":           {"1", times(9, "2") + ",Inf", times(9, "1") + ",Inf", false},
		"beside a large column":        {"1", times(50, "1e9,1e9,2"), times(50, "1e9,1e9,1"), false},
		"zeros beside an outlier":      {"1", times(99, "1") + ",1e30", times(99, "0") + ",1e30", false},
		"an outlier in the input":      {"1,1,1e30", "2,2,1e30", "1,1,1e30", false},
	} {
		job, err := unary.Job(example("float32", c.x, c.want), nil)
		gputest.Must(t, err)
		if err := unary.Compare(job, floats(t, c.got), floats(t, c.want), nil); (err == nil) != c.agrees {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestExamplesAreHeldToTheirOwnMagnitudes(t *testing.T) {
	for _, c := range []struct {
		x, got, want string
		agrees       bool
	}{
		{"1", "1e-6,1", "1.00001e-6,1", true},
		{"1", "2e-6,1", "1e-6,1", false},
		{"3e19", "0", "5", false},
		{"3.1415927,1", "-8.7e-8,0.84147", "0,0.84147", true},
		{"1e30", "1e-3", "0", false},
		{"1,2", "1e-6,2e-6", "0,0", false},
		{"1e-6,2e-6", "1e-6,2e-6", "0,0", false},
		{"1,2", "2.4e-7,-1.2e-7", "0,0", true},
		{"1", "1e-9,1e-9", "0,1e-9", false},
	} {
		err := unary.CheckExample(example("float32", c.x, c.want), func(trial.Job) ([][]byte, error) { return floats(t, c.got), nil })
		if (err == nil) != c.agrees {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestAnOutputThatIsLeftAloneFails(t *testing.T) {
	idle := func(job trial.Job) ([][]byte, error) { return [][]byte{nil, job.Operands[1].Data}, nil }
	generated := Signature{Params: []Param{unary.Params[0], {Name: "y", Type: "T", Written: true, Overwritten: true}}}
	for _, c := range [][2]string{{"uint8", "165"}, {"uint8", "0"}, {"int16", "-23131"}, {"float32", "0"}, {"float64", "NaN"}, {"float16", "-0.02205"}} {
		worked := example(c[0], "1", c[1])
		job, err := generated.Job(worked, nil)
		gputest.Must(t, err)
		array, err := values.Parse(ir.Scalar(c[0]), c[1])
		gputest.Must(t, err)
		want := [][]byte{nil, array.Data}
		got, _ := idle(generated.Against(job, want))
		if generated.Compare(job, got, want, nil) == nil || generated.CheckExample(worked, idle) == nil || unary.CheckExample(worked, idle) == nil {
			t.Errorf("%s passes", c)
		}
		worked.Inputs[1].Values = c[1]
		gputest.Must(t, unary.CheckExample(worked, idle))
	}
}

func TestARaggedOutputMustBeWrittenOnlyInItsRows(t *testing.T) {
	s := Signature{Params: []Param{{Name: "starts", Type: "int32", Read: true, Offsets: true}, {Name: "y", Type: "T", Form: launch.Flat, Written: true}}}
	worked := example("uint8", "1,2,3", "0,0,7,0")
	job, err := s.Job(worked, nil)
	gputest.Must(t, err)
	if got := s.Against(job, [][]byte{nil, {0, 0, 7, 0}}).Operands[1].Data; string(got) != "\x00\xff\xf8\x00" {
		t.Errorf("the output starts as %v", got)
	}
	gputest.Must(t, s.CheckExample(worked, func(job trial.Job) ([][]byte, error) {
		copy(job.Operands[1].Data[1:], []byte{0, 7})
		return [][]byte{nil, job.Operands[1].Data}, nil
	}))
}
