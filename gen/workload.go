package gen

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
)

// A Workload says which variants [Bench] and [Tune] measure, where and on what.
type Workload struct {
	Spec   string // the path of the spec file
	Kernel string // by its name in the spec or in Go; the default is all
	Type   string // what T is; the default is all
	Device string // as for [gpu.Open], but not the Go device
	// Inputs is as in [RunOptions]. Each goes to the kernels that take it.
	Inputs map[string]string
	// Items is the item count. If it is 0 the inputs settle it, or else it is
	// large enough to outgrow the device's caches.
	Items int64
}

// A subject is one instance of a kernel to measure.
type subject struct {
	kernel *plan.Kernel
	recipe.Instance
	request recipe.Request
	guessed []string // the sizes whose values nobody asked for
}

func (s subject) name() string {
	return strings.Join(append([]string{s.kernel.Name.Text}, s.Words()...), " ")
}

// blame leads an error with the subject's name. That of a launch has the kernel's already, which gives way.
func (s subject) blame(err error) error {
	rest, named := strings.CutPrefix(err.Error(), s.kernel.Name.Text)
	if named && (strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, " (")) {
		return reworded{s.name() + rest, err}
	}
	return fmt.Errorf("%s: %w", s.name(), err)
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

// isSkippable reports whether an error is no fault of a subject's, and no reason to give up the others.
func isSkippable(err error) bool {
	return errors.Is(err, gpu.ErrUnsupported) || errors.As(err, new(recipe.CountError))
}

func (w Workload) subjects(s *loadedSpec) ([]subject, error) {
	if w.Items < 0 {
		return nil, fmt.Errorf("the item count %d is negative", w.Items)
	}
	kernels := s.kernels
	if w.Kernel != "" {
		k, err := s.kernel(w.Kernel)
		if err != nil {
			return nil, err
		}
		kernels = []*plan.Kernel{k}
	}
	var subjects []subject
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
			repeats := func(other subject) bool { return other.kernel == k && other.Equal(next.Instance) }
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

func newSubject(v *plan.Variant, inputs map[string]string, items int64) (subject, error) {
	s := subject{kernel: v.Parent, Instance: recipe.Typical(v)}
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

// open opens the device, and says how long a buffer must be to outgrow its caches.
func (w Workload) open() (dev *gpu.Device, elements int64, err error) {
	if dev, err = gpu.Open(w.Device); err != nil {
		return nil, 0, err
	}
	info := dev.Info()
	if isGo(dev) {
		return nil, 0, errors.Join(errors.New("this needs a CUDA or OpenCL device; kerngen devices says why there may be none, "+
			"and the generated benchmarks time the Go device"), dev.Close())
	}
	elements = 1 << 26
	if info.Kind == "CPU" {
		elements = 1 << 23
	}
	for elements*256 > info.Memory && elements > defaultElements {
		elements /= 2
	}
	return dev, elements, nil
}
