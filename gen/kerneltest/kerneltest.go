// Package kerneltest is what generated tests call. Ask for them with "tests: on" in a spec.
//
// They run on every usable device. KERNGEN_TEST_DEVICES, a list such as
// "cuda,opencl:0,go", names the devices instead, and makes a missing one a failure.
package kerneltest

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// These describe a kernel's launches.
type (
	// A Param is an open size or an argument.
	Param = sample.Param
	// A Case is one launch, with an Input for each Param.
	Case = sample.Case
	// An Input is the recipe for one Param's data.
	Input = sample.Input
)

// A Suite is the tests of one kernel.
type Suite struct {
	Kernel     trial.Kernel
	Params     []Param
	Tolerance  float64 // 0 leaves it to the types
	Examples   []Case  // whose outputs the spec gives
	Cases      []Case  // whose outputs the twin gives
	Benchmarks []Case
	// Markers has, for each variant of a kernel with a scatter, a twin that marks the elements
	// which hold a value written to them. Where writes collide, any of those is right.
	// For an order by keys that may differ between devices, the twin can also move them within their error.
	Markers []func(*launch.Call)
	// Watchers has, for each variant of a kernel with loops over threads, a twin that fails where two rounds race.
	Watchers []func(*launch.Call)
}

func (s *Suite) signature() sample.Signature {
	return sample.Signature{Params: s.Params, Tolerance: s.Tolerance}
}

func (s *Suite) described() *launch.Kernel {
	if handWritten, ok := s.Kernel.(*launch.SourceKernel); ok {
		return &handWritten.Kernel
	}
	return s.Kernel.(*launch.Kernel)
}

// Test runs the examples and the cases, with canaries around every buffer.
func (s *Suite) Test(t *testing.T) {
	t.Helper()
	if len(s.Examples)+len(s.Cases) == 0 {
		t.Fatal("nothing tests this kernel: it is hand-written, so it has no twin; give it examples under test, or move it to a spec without tests: on")
	}
	for _, example := range s.Examples {
		t.Run(sample.ExampleName(example.Type, s.described().Lines[example.Site]), func(t *testing.T) {
			if s.Watchers != nil {
				host, err := twinDevice()
				must(t, err)
				must(t, s.signature().CheckExample(example, trial.On(host, s.withTwins(s.Watchers))))
			}
			s.onDevices(t, func(dev *gpu.Device) error { return s.signature().CheckExample(example, trial.On(dev, s.Kernel)) })
		})
	}
	for _, c := range s.Cases {
		t.Run(c.Name, func(t *testing.T) { s.againstTwin(t, c) })
	}
}

func (s *Suite) againstTwin(t *testing.T, c Case) {
	job, err := s.signature().Job(c, nil)
	must(t, err)
	host, err := twinDevice()
	must(t, err)
	want, err := trial.On(host, s.withTwins(s.Watchers))(job)
	if errors.Is(err, gpu.ErrFault) {
		t.Fatalf("%v\nif the made-up inputs are to blame, give them ranges under test in the spec", err)
	}
	must(t, err)
	if names, _ := s.signature().Uncompared(job); names != nil {
		t.Logf("not compared, as they may depend on the order of the items: %s", strings.Join(names, ", "))
	}
	job = s.signature().Against(job, want)
	s.onDevices(t, func(dev *gpu.Device) error {
		got, err := trial.On(dev, s.Kernel)(job)
		if err != nil {
			return err
		}
		return s.signature().Compare(job, got, want, trial.On(host, s.withTwins(s.Markers, sample.MarkerArgs...)))
	})
}

// withTwins is the kernel for the Go device with other twins, if any are given, and more scalar arguments.
func (s *Suite) withTwins(twins []func(*launch.Call), args ...string) *launch.Kernel {
	k := s.described()
	variants := slices.Clone(k.Variants)
	for i, twin := range twins {
		variants[i].Twin = twin
	}
	params := slices.Clone(k.Params)
	for _, name := range args {
		params = append(params, launch.Param{Name: name})
	}
	other := &launch.Kernel{
		Name: k.Name, Spec: k.Spec, Lines: k.Lines, Places: k.Places, Sizes: k.Sizes, Params: params,
		Shape: k.Shape, Rules: k.Rules, Devices: k.Devices, Orders: k.Orders, Panics: k.Panics, Variants: variants,
	}
	if args == nil { // markers print nothing
		other.Prints = k.Prints
	}
	return other
}

func (s *Suite) onDevices(t *testing.T, check func(*gpu.Device) error) {
	devices, err := testDevices()
	must(t, err)
	for _, dev := range devices {
		t.Run(dev.Info().ID, func(t *testing.T) { s.judge(t, dev, check(dev)) })
	}
}

// judge skips what a device cannot do. One that is asked for by name must run all that has code for it.
func (s *Suite) judge(t testing.TB, dev *gpu.Device, err error) {
	t.Helper()
	if errors.Is(err, gpu.ErrUnsupported) && (os.Getenv(devicesVariable) == "" || !s.hasCodeFor(dev)) {
		t.Skip(err)
	}
	must(t, err)
}

func (s *Suite) hasCodeFor(dev *gpu.Device) bool {
	handWritten, ok := s.Kernel.(*launch.SourceKernel)
	family, _, _ := strings.Cut(dev.Info().ID, ":")
	return !ok || slices.ContainsFunc(handWritten.Kernel.Variants, func(v launch.Variant) bool {
		return family == "cuda" && v.CUDA != "" || family == "opencl" && v.OpenCL != ""
	})
}

// Benchmark times each variant on each device. Its bandwidth counts each input
// as read once and each output as written once.
func (s *Suite) Benchmark(b *testing.B) {
	b.Helper()
	devices, err := testDevices()
	must(b, err)
	for _, c := range s.Benchmarks {
		b.Run(c.Name, func(b *testing.B) {
			job, err := s.signature().Job(c, nil)
			must(b, err)
			for _, dev := range devices {
				b.Run(dev.Info().ID, func(b *testing.B) { s.measure(b, dev, job) })
			}
		})
	}
}

func (s *Suite) measure(b *testing.B, dev *gpu.Device, job trial.Job) {
	loaded, err := trial.Load(dev, job)
	must(b, err)
	defer func() { must(b, loaded.Free()) }()
	_, err = loaded.Time(s.Kernel, 1) // builds it
	s.judge(b, dev, err)
	b.SetBytes(job.Bytes())
	b.ResetTimer()
	for range b.N {
		if job.Restored {
			must(b, dev.Sync())
			b.StopTimer()
			must(b, loaded.Restore())
			b.StartTimer()
		}
		must(b, loaded.Launch(s.Kernel))
	}
	must(b, dev.Sync())
	b.StopTimer()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const devicesVariable = "KERNGEN_TEST_DEVICES"

var twinDevice = sync.OnceValues(func() (*gpu.Device, error) { return gpu.Open("go") })

// testDevices stay open until the process ends.
var testDevices = sync.OnceValues(func() (devices []*gpu.Device, err error) {
	names := strings.Fields(strings.ReplaceAll(os.Getenv(devicesVariable), ",", " "))
	if len(names) == 0 {
		for _, info := range gpu.Devices() {
			if info.Err == nil {
				names = append(names, info.ID)
			}
		}
	}
	devices = make([]*gpu.Device, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		devices[i], err = gpu.Open(names[i])
	}
	return devices, err
})
