package main

import (
	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

// hostBound are the workloads that the device's memory does not limit. They have no floor.
var hostBound = []workload{
	{"pinned_upload", func(s *setting) trial { return pinned(s, true) }},
	{"pinned_download", func(s *setting) trial { return pinned(s, false) }},
	{"launch_100", func(s *setting) trial { return tinyLaunches(s, false) }},
	{"replay_100", func(s *setting) trial { return tinyLaunches(s, true) }},
}

func pinned(s *setting, up bool) trial {
	values := s.floats(0)[:s.n/4]
	x := alloc[float32](s, len(values))
	host, err := gpu.AllocHost[float32](s.dev, len(values))
	if s.check(err); err != nil {
		return trial{}
	}
	s.frees = append(s.frees, host.Free)
	data, err := host.Data()
	s.check(err)
	run := func() error { return gpu.CopyToDevice(s.dev, x, host) }
	if up {
		copy(data, values)
	} else {
		s.check(x.Write(values))
		run = func() error { return gpu.CopyToHost(s.dev, host, x) }
	}
	return trial{0, run, func() error {
		data, err := host.Data()
		if err != nil {
			return err
		}
		return verifyEach(x, len(values), func(i int, got []float32) error {
			return equal([2]float32{got[0], data[i]}, [2]float32{values[i], values[i]})
		})
	}}
}

func tinyLaunches(s *setting, replay bool) trial {
	const launches, n = 100, 256
	x, y := alloc[float32](s, n), alloc[float32](s, n)
	s.check(gpu.Fill(s.dev, x, 1))
	enqueue := func(q gpu.Queue) (err error) {
		for i := 0; i < launches && err == nil; i++ {
			err = generated.Saxpy(q, 1, x, y)
		}
		return err
	}
	run := func() error { return enqueue(s.dev) }
	if replay {
		sequence, err := gpu.Record(s.dev, enqueue)
		s.check(err)
		run = func() error { return sequence.Replay(s.dev) }
	}
	return trial{0, run, func() error {
		return verifyEach(y, n, func(_ int, got []float32) error { return equal(got[0], launches) })
	}}
}
