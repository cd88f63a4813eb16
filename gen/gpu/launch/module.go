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
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// A module is a plan's source, built for one device and one set of constants.
type module struct {
	kernel    *Kernel
	device    *core.Device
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
		kernel: l.Kernel, device: l.device, plan: p,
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
	source, err := m.plan.source(m.kernel, &m.device.Traits, m.constants)
	if err != nil {
		return err
	}
	built, err := m.device.Build(driver.Program{Text: source})
	var refused *driver.CompileError
	if errors.As(err, &refused) {
		m.refusal = m.kernel.buildError(refused.Log)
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
func (p *plan) source(k *Kernel, traits *driver.Traits, constants []int64) (string, error) {
	body, err := k.code(p.variant, traits.API)
	text := fmt.Appendf(nil, "%s#define KG_VARIANT %d\n#define KG_PLAN %d\n", traits.Preamble, p.variant, p.index)
	for i, value := range constants {
		text = fmt.Appendf(text, "#define %s %s\n", p.locals[i].name, formula.Number(value))
	}
	return string(text) + body, err
}

func (k *Kernel) code(variant int, api driver.API) (string, error) {
	v := &k.Variants[variant]
	switch cuda, openCL := cmp.Or(v.CUDA, k.CUDA), cmp.Or(v.OpenCL, k.OpenCL); {
	case api == driver.CUDA && cuda != "":
		return withoutLicence(cuda), nil
	case api == driver.OpenCL && openCL != "":
		return withoutLicence(openCL), nil
	}
	return "", unsupported("has no source for %s", [...]string{driver.Go: "the Go device", driver.CUDA: "CUDA", driver.OpenCL: "OpenCL"}[api])
}

var (
	errorWord = regexp.MustCompile(`(?i)(?:^|\s)(?:catastrophic |fatal )?error(?: #[\w-]+)? *: *`)
	// NVRTC writes "file(12):", and Clang "file:12:5:" before or after the word.
	logPlace = regexp.MustCompile(`^(.*?)(?:\((\d+)\):|:(\d+):\d+(?: <[^>]*>)?:|", line (\d+):) *`)
)

// firstError takes the first error in a compiler's log apart. Its line is 0 if it has no place.
func firstError(log string) (file string, line int, message string) {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	message = lines[max(slices.IndexFunc(lines, errorWord.MatchString), 0)]
	if place := logPlace.FindStringSubmatch(message); place != nil {
		line, _ = strconv.Atoi(cmp.Or(place[2:]...))
		file, message = strings.Trim(errorWord.ReplaceAllString(place[1], ""), `" `), message[len(place[0]):]
	}
	if word := errorWord.FindStringIndex(message); word != nil {
		message = message[word[1]:]
	}
	return file, line, strings.TrimSpace(message)
}

// buildError places the first error in a generated source at the kernel.
func (k *Kernel) buildError(log string) *gpu.BuildError {
	_, _, message := firstError(log)
	return &gpu.BuildError{Spec: k.Spec, Line: k.line(0), Kernel: k.Name, Message: message, Log: log}
}
