package main

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

func TestWorkloadsVerifyWhenSmall(t *testing.T) {
	dev, err := gpu.Open("go")
	if err != nil {
		t.Fatal(err)
	}
	workloads = slices.Concat(workloads, sweeps())
	r, err := measureAll(dev, 14, nil, func(line string) { t.Log(line) })
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range workloads {
		if got := r.Workloads[w.name]; !(got.Time > 0) {
			t.Errorf("%s: %+v", w.name, got)
		}
	}
	if err := dev.Close(); err != nil {
		t.Error(err)
	}
}
