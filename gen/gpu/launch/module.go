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

// A buildOnce lets one of many goroutines build something, while the rest wait for it.
type buildOnce struct {
	ready   atomic.Bool
	mu      sync.Mutex
	refusal error // a failure that another try would only repeat
}

func (b *buildOnce) do(load func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ready.Load() || b.refusal != nil {
		return b.refusal
	}
	err := load()
	if !errors.Is(err, gpu.ErrOutOfMemory) {
		b.refusal = err
	}
	b.ready.Store(err == nil)
	return err
}

// A module is a plan's source, built for one device and one set of constants.
type module struct {
	kernel           *Kernel
	device           *core.Device
	plan             *plan
	sizes, constants []int64
	warm             buildOnce // see warmUp

	buildOnce
	functions []driver.Function // by pass, once ready
	absent    error             // in their place, if there is neither PTX for the module nor a compiler
}

func (l *launcher) moduleFor(p *plan, constants []int64) *module {
	for _, m := range l.modules[p] {
		if slices.Equal(m.constants, constants) {
			return m
		}
	}
	m := &module{kernel: l.Kernel, device: l.device, plan: p, sizes: slices.Clone(l.values[atArgs:][:len(l.Sizes)]), constants: slices.Clone(constants)}
	l.modules[p] = append(l.modules[p], m)
	return m
}

func (m *module) load() error {
	source, err := m.plan.source(m.kernel, &m.device.Traits, m.constants)
	if err != nil {
		return err
	}
	built, err := m.device.Build(source, append(m.kernel.describe(m.plan.variant, m.sizes), m.plan.describe(m.constants)...)...)
	if errors.Is(err, gpu.ErrUnsupported) {
		m.absent = err
		return nil
	} else if err != nil {
		return m.kernel.explain(err)
	}
	m.functions = make([]driver.Function, len(m.plan.passes))
	for i, pass := range m.plan.passes {
		if m.functions[i], err = built.Function(pass.entry); err == nil && pass.shared.present() {
			_, err = built.(driver.SharingModule).AllowShared(m.functions[i])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", pass.entry, err)
		}
	}
	return nil
}

// source puts the constants in as lines, since as options they would also reach
// the compiler's own headers.
func (p *plan) source(k *Kernel, traits *driver.Traits, constants []int64) (driver.Program, error) {
	body, err := k.code(p.variant, traits.API)
	text := fmt.Appendf(nil, "%s#define KG_VARIANT %d\n#define KG_PLAN %d\n", traits.Preamble, p.variant, p.index)
	defined := map[string]int64{}
	for i, value := range constants {
		text, defined[p.locals[i].name] = fmt.Appendf(text, "#define %s %s\n", p.locals[i].name, formula.Number(value)), value
	}
	return driver.Program{Text: string(text) + body, Specific: p.needsWGMMA(), Resident: defined["RESIDENT"] * defined["BLOCK"]}, err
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

// explain places a compiler's refusal of a generated source at the kernel.
func (k *Kernel) explain(err error) error {
	var refused *driver.CompileError
	if !errors.As(err, &refused) {
		return err
	}
	_, _, message := firstError(refused.Log)
	return &gpu.BuildError{Spec: k.Spec, Line: k.line(0), Kernel: k.Name, Message: message, Log: refused.Log}
}

// withoutLicence drops the comments above a generated source's own first line. Tools add them at any
// time, and that must part a source neither from its PTX nor from the others of its module.
func withoutLicence(source string) string {
	for rest := source; ; {
		switch rest = strings.TrimLeft(rest, " \t\r\n"); {
		case strings.HasPrefix(rest, "// Code generated by kerngen from "):
			return rest
		case strings.HasPrefix(rest, "//"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[len("/*"):], "*/")
		default:
			return source
		}
	}
}
