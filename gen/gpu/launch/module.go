package launch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A module is a plan's source, built for one device and one set of constants.
type module struct {
	kernel    *Kernel
	device    *core.Device
	variant   *Variant
	plan      *plan
	constants []int64

	ready     atomic.Bool
	functions []driver.Function // by pass, once ready

	building sync.Mutex
	refusal  error // a failure that another try would only repeat
}

func (l *launcher) moduleFor(p *plan, constants []int64) *module {
	for _, m := range l.modules[p] {
		if slices.Equal(m.constants, constants) {
			return m
		}
	}
	m := &module{
		kernel: l.Kernel, device: l.device, variant: &l.Variants[l.variant], plan: p,
		constants: slices.Clone(constants),
	}
	l.modules[p] = append(l.modules[p], m)
	return m
}

// build is a chore. Of many goroutines one builds, and the rest wait for it.
func (m *module) build() error {
	m.building.Lock()
	defer m.building.Unlock()
	if m.ready.Load() || m.refusal != nil {
		return m.refusal
	}
	source, err := m.source()
	if err != nil {
		return err
	}
	built, err := m.device.Build(source)
	var refused *driver.CompileError
	if errors.As(err, &refused) {
		m.refusal = m.kernel.buildError(source, refused.Log)
		return m.refusal
	} else if err != nil {
		return err
	}
	m.functions = make([]driver.Function, len(m.plan.passes))
	for i, pass := range m.plan.passes {
		if m.functions[i], err = built.Function(pass.entry); err != nil {
			err = fmt.Errorf("%s: %w", pass.entry, err)
			if !errors.Is(err, gpu.ErrOutOfMemory) {
				m.refusal = err
			}
			return err
		}
	}
	m.ready.Store(true)
	return nil
}

// source puts the constants in as lines, since as options they would also reach
// the compiler's own headers.
func (m *module) source() (string, error) {
	api, body := "OpenCL", m.variant.OpenCL
	if m.device.Traits.API == driver.CUDA {
		api, body = "CUDA", m.variant.CUDA
	}
	if body == "" {
		return "", unsupported("has no source for %s", api)
	}
	text := fmt.Appendf(nil, "%s#define KG_PLAN %d\n", m.device.Traits.Preamble, m.plan.index)
	for i, value := range m.constants {
		text = fmt.Appendf(text, "#define %s %d\n", m.plan.locals[i].name, value)
	}
	return string(text) + body, nil
}

var (
	errorWord = regexp.MustCompile(`(?i)(?:^|\s)(?:catastrophic |fatal )?error(?: #[\w-]+)? *: *`)
	// NVRTC writes "file(12):", and Clang "file:12:5:" before or after the word.
	logPlace = regexp.MustCompile(`^.*?(?:\((\d+)\):|:(\d+):\d+(?: <[^>]*>)?:|", line (\d+):) *`)
)

// buildError traces the first error in a compiler's log back to the spec.
func (k *Kernel) buildError(source, log string) *gpu.BuildError {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	message := lines[max(slices.IndexFunc(lines, errorWord.MatchString), 0)]
	e := &gpu.BuildError{Spec: k.Spec, Line: k.Line, Kernel: k.Name, Log: log}
	if place := logPlace.FindStringSubmatch(message); place != nil {
		line, _ := strconv.Atoi(cmp.Or(place[1:]...))
		e.Line, message = k.specLine(source, line), message[len(place[0]):]
	}
	if word := errorWord.FindStringIndex(message); word != nil {
		message = message[word[1]:]
	}
	e.Message = strings.TrimSpace(message)
	return e
}

// specLine finds the nearest "// spec.yaml:12" at or before a line of a source,
// within its function.
func (k *Kernel) specLine(source string, line int) int {
	marker := regexp.MustCompile(`// ` + regexp.QuoteMeta(k.Spec) + `:(\d+)\s*$`)
	lines := strings.Split(source, "\n")
	if line > len(lines) {
		return k.Line
	}
	for i, text := range slices.Backward(lines[:line]) {
		if match := marker.FindStringSubmatch(text); match != nil {
			number, _ := strconv.Atoi(match[1])
			return number
		}
		if i < line-1 && strings.TrimSuffix(text, "\r") == "}" {
			break
		}
	}
	return k.Line
}
