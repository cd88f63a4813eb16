package main

import (
	"encoding/xml"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestExplain(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("KERNGEN_ERRORS", "")
	if err := os.WriteFile("k.yaml", []byte("a\r\n\té = \x1b\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	mistakes := errors.New("k.yaml:2:4: wrong\nk.yaml:9:1: past the end\ngone.yaml:1:1: no file")
	want := "k.yaml:2:4: wrong\n    2 | \té = \uFFFD\n      | \t  ^\nk.yaml:9:1: past the end\ngone.yaml:1:1: no file\n"
	if got := explain(mistakes, false); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := explain(mistakes, true); !strings.Contains(got, "\x1b[1;31m^\x1b[0m") {
		t.Errorf("the caret has no colour in %q", got)
	}
	if shown, indent := excerpt(strings.Repeat("a", 500)+"X"+strings.Repeat("a", 500), 501); len(shown) > 150 || shown[len(indent)] != 'X' {
		t.Errorf("the caret is at %d of %q", len(indent), shown)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, c := range commands {
		var out strings.Builder
		status := run([]string{"help", c.name}, &out, &out)
		if _, example, _ := strings.Cut(out.String(), "Example:"); status != 0 || !strings.Contains(example, "kerngen "+c.name) {
			t.Errorf("help %s exits %d with %q", c.name, status, out.String())
		}
	}
}

func TestPlot(t *testing.T) {
	report := &gen.BenchReport{Device: gpu.DeviceInfo{Name: "<A & B>"}, CopyBandwidth: 3e9, Timings: []gen.Timing{
		{Kernel: "a", Bytes: 1 << 10, Time: time.Microsecond}, {Kernel: "a", Bytes: 1 << 20, Time: 100 * time.Microsecond},
		{Kernel: "b", Bytes: 0, Time: time.Microsecond},
	}}
	var svg struct {
		Curves []struct{} `xml:"polyline"`
		Points []struct {
			X float64 `xml:"cx,attr"`
			Y float64 `xml:"cy,attr"`
		} `xml:"circle"`
	}
	if err := xml.Unmarshal(plot(report), &svg); err != nil || len(svg.Curves) != 2 || len(svg.Points) != 3 {
		t.Fatalf("got %+v, %v", svg, err)
	}
	for _, p := range svg.Points {
		if inside := plotLeft <= p.X && p.X <= plotRight && plotTop <= p.Y && p.Y <= plotBottom; !inside {
			t.Errorf("%v is outside the frame", p)
		}
	}
	if small, large := svg.Points[0], svg.Points[1]; large.X <= small.X || large.Y >= small.Y {
		t.Errorf("the larger and faster %v is not right of and above %v", large, small)
	}
}

func TestPlotWhenEveryVariantIsSkipped(t *testing.T) {
	if svg := string(plot(&gen.BenchReport{CopyBandwidth: 3e9})); strings.Contains(svg, "NaN") {
		t.Errorf("a coordinate is NaN in\n%s", svg)
	}
}
