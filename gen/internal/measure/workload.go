// Package measure runs, verifies, times and tunes the kernels of a loaded spec. The packages below it
// make the data and launch; sample, values and trial are also linked into users' tests.
package measure

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// DefaultElements is about how long the longest buffer of a single run is when nothing says.
const DefaultElements = 1 << 20

// A Workload is that of package gen, which describes it.
type Workload struct {
	Spec, Kernel, Type, Device string
	Inputs                     map[string]string
	Items                      int64
}

// A Session is the subjects of a workload, with the device to measure them on. Its user closes that.
type Session struct {
	Spec     *project.Spec
	Subjects []Subject
	Device   *gpu.Device
	elements int64 // of a buffer that outgrows the device's caches
}

// Open finds the workload's subjects in its spec, and opens its device.
func (w Workload) Open(s *project.Spec) (*Session, error) {
	subjects, err := w.subjects(s)
	if err != nil {
		return nil, err
	}
	dev, err := gpu.Open(w.Device)
	if err != nil {
		return nil, err
	}
	info := dev.Info()
	if isGo(dev) {
		return nil, errors.Join(errors.New("this needs a CUDA or OpenCL device; kerngen devices says why there may be none, "+
			"and the generated benchmarks time the Go device"), dev.Close())
	}
	elements := int64(1 << 26)
	if info.Kind == "CPU" {
		elements = 1 << 23
	}
	for elements*256 > info.Memory && elements > DefaultElements {
		elements /= 2
	}
	return &Session{s, subjects, dev, elements}, nil
}

// A Subject is one instance of a kernel to measure.
type Subject struct {
	Kernel *plan.Kernel
	recipe.Instance
	request recipe.Request
	guessed []string // the sizes whose values nobody asked for
}

// Name is the kernel's, with the type and sizes.
func (s Subject) Name() string {
	return strings.Join(append([]string{s.Kernel.Name.Text}, s.Words()...), " ")
}

// Blame leads an error with the subject's name. That of a launch has the kernel's already, which gives way.
func (s Subject) Blame(err error) error {
	rest, named := strings.CutPrefix(err.Error(), s.Kernel.Name.Text)
	if named && (strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, " (")) {
		return reworded{s.Name() + rest, err}
	}
	return fmt.Errorf("%s: %w", s.Name(), err)
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

// CanSkip reports whether an error is no fault of a subject's, and there are others to go on with.
func (m *Session) CanSkip(err error) bool {
	return len(m.Subjects) > 1 && (errors.Is(err, gpu.ErrUnsupported) || errors.As(err, new(recipe.CountError)))
}

func (w Workload) subjects(s *project.Spec) ([]Subject, error) {
	if w.Items < 0 {
		return nil, fmt.Errorf("the item count %d is negative", w.Items)
	}
	kernels := s.Kernels
	if w.Kernel != "" {
		k, err := s.Kernel(w.Kernel)
		if err != nil {
			return nil, err
		}
		kernels = []*plan.Kernel{k}
	}
	var subjects []Subject
	unused := maps.Clone(w.Inputs)
	for _, k := range kernels {
		own := map[string]string{}
		for name, value := range w.Inputs {
			if size := k.Size(name); k.Arg(name) != nil || size != nil && size.Open {
				own[name] = value
				delete(unused, name)
			}
		}
		for _, v := range k.Variants {
			next, err := newSubject(v, own, w.Items)
			if err != nil {
				return nil, err
			}
			repeats := func(other Subject) bool { return other.Kernel == k && other.Name() == next.Name() }
			if (w.Type == "" || v.Type == w.Type) && !slices.ContainsFunc(subjects, repeats) {
				subjects = append(subjects, next)
			}
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("%s: no kernel to measure takes the input %s", w.Spec, slices.Sorted(maps.Keys(unused))[0])
	} else if subjects == nil {
		return nil, fmt.Errorf("%s: no kernel to measure has the type %q", w.Spec, w.Type)
	}
	return subjects, nil
}

func newSubject(v *plan.Variant, inputs map[string]string, items int64) (Subject, error) {
	s := Subject{Kernel: v.Parent, Instance: recipe.Typical(v)}
	for _, size := range v.Kernel.OpenSizes() {
		name := size.Name.Text
		if text, given := inputs[name]; given {
			n, err := strconv.ParseInt(text, 10, 64)
			if err != nil || !size.Allows(n) {
				return s, fmt.Errorf("%s: its size %s cannot be %s", v.Kernel.Name.Text, name, text)
			}
			s.Sizes[name] = n
		} else if slices.Contains(v.OpenSizes(), name) {
			s.guessed = append(s.guessed, name)
		}
	}
	s.request = s.Request(inputs, items)
	return s, nil
}
