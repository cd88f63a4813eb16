package main

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

var sink float32

// BenchmarkGoDevice sets each kernel beside the loop that one would write by hand. Run it with -cpu 1.
func BenchmarkGoDevice(b *testing.B) {
	dev, err := gpu.Open("go")
	if err != nil {
		b.Fatal(err)
	}
	data := &inputs{n: 1 << 22}
	x, y, out := data.floats(0), data.floats(1), make([]float32, data.n)
	for _, c := range []struct {
		name  string
		setUp func(*setting) trial
		plain func()
	}{
		{"saxpy", func(s *setting) trial { return saxpy(s, 0) }, func() {
			for i, v := range x {
				out[i] += 0.5 * v
			}
		}},
		{"sum", func(s *setting) trial { return sum(s, 0) }, func() {
			var total float32
			for _, v := range x {
				total += v
			}
			sink = total
		}},
		{"sqdist", sqdist, func() {
			var total float32
			for i, v := range x {
				total += (v - y[i]) * (v - y[i])
			}
			sink = total
		}},
		{"scan", scan, func() {
			var total float32
			for i, v := range x {
				total += v
				out[i] = total
			}
		}},
	} {
		t := c.setUp(&setting{inputs: data, dev: dev})
		b.Run(c.name+"/kernel", func(b *testing.B) {
			for b.Loop() {
				if err := t.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/plain", func(b *testing.B) {
			for b.Loop() {
				c.plain()
			}
		})
	}
}
