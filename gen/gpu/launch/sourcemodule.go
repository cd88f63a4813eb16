package launch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

// A sourceModule is a hand-written variant, built for one device and set of sizes.
type sourceModule struct {
	source  *sourceProgram
	device  *core.Device
	variant int
	sizes   []int64
	shared  *sharedModule

	buildOnce
	entry   *driver.Entry
	symbols []*core.View // by slot; nil for all but CUDA's constants
}

// A sharedModule is the compiled program. On CUDA, the kernels of a Module have one between them,
// for the sake of its variables.
type sharedModule struct {
	building sync.Mutex
	built    driver.Module
	// state stands for the variables that launches change, if there are any. It is a view of no
	// memory, which launches claim as they would a buffer: a driver does not tell every variable's address.
	state     *core.View
	constants map[string]*core.View // one view of each, so that all of its users are ordered
}

var sharedModulesID = int(programCount.Add(1))

// sharedModuleFor needs the device's mutex.
func sharedModuleFor(d *core.Device, p driver.Program) *sharedModule {
	modules, key := core.Attached(d, sharedModulesID, func() map[string]*sharedModule { return map[string]*sharedModule{} }), ptx.KeyOf(p)
	if modules[key] == nil {
		modules[key] = new(sharedModule)
	}
	return modules[key]
}

// MemberSuffix ends the names of a member's KG_ENTRY and kg_alignments.
func MemberSuffix(member int) string {
	if member == 0 {
		return ""
	}
	return fmt.Sprint("_", member)
}

// entryIndex is the entry's place among a CUDA program's names.
func (k *SourceKernel) entryIndex() int {
	return 1 + slices.Index(k.Module, "KG_ENTRY"+MemberSuffix(k.Member))
}

func (m *sourceModule) load() error {
	s, shared, onCUDA := m.source, m.shared, m.device.Traits.API == driver.CUDA
	program, err := s.programFor(m.device, m.variant, m.sizes)
	if err != nil {
		return err
	}
	shared.building.Lock()
	defer shared.building.Unlock()
	if shared.built == nil {
		if shared.built, err = m.device.Build(program, s.Kernel.describe(m.variant, m.sizes)...); err != nil {
			return s.explain(err)
		}
		shared.constants = map[string]*core.View{}
		if s.Stateful || onCUDA && s.Module != nil {
			shared.state = m.device.Symbol(driver.Symbol{Bytes: 1})
		}
	}
	var slots, names []int
	for i, slot := range s.slots {
		if onCUDA && slot.Space == ConstantSpace {
			slots, names = append(slots, i), append(names, 1+slices.Index(program.Symbols, "&"+slot.Name))
		}
	}
	m.symbols = make([]*core.View, len(s.slots))
	m.entry, err = shared.built.(driver.EntryModule).Entry(s.entryIndex(), names, driver.AlignmentTable+MemberSuffix(s.Member))
	if err != nil {
		return err
	}
	if !onCUDA {
		return s.checkSignature(m.entry.Params, s.Kernel.Variants[m.variant].Type)
	}
	for n, i := range slots {
		name := s.slots[i].Name
		if shared.constants[name] == nil {
			shared.constants[name] = m.device.Symbol(m.entry.Symbols[n])
		}
		m.symbols[i] = shared.constants[name]
	}
	return nil
}

func (s *sourceProgram) programFor(d *core.Device, variant int, sizes []int64) (driver.Program, error) {
	api, v := d.Traits.API, &s.Kernel.Variants[variant]
	text, err := s.Kernel.code(variant, api)
	if api == driver.CUDA && s.Module != nil && strings.HasPrefix(text, "//") {
		_, text, _ = strings.Cut(text, "\n") // the first line names the file, and members must agree
	} else if number := s.Kernel.deviceNumber(d); number > 0 && strings.Contains(text, "KG_DEVICE") {
		text = fmt.Sprintf("#define KG_DEVICE %d\n", number) + text
	}
	for i, size := range v.Sizes {
		if size == 0 {
			text = fmt.Sprintf("#define KG_SIZE_%s %d\n", s.Kernel.Sizes[i].Name, sizes[i]) + text
		}
	}
	if api != driver.CUDA {
		return driver.Program{Text: text, Options: s.OpenCLOptions, Entry: s.Entry}, err
	}
	if s.Specific {
		text += "\n// for " + ArchName(s.Arch, true) // so that its key differs
	}
	p := driver.Program{Text: text, Specific: s.Specific, Options: s.CUDAOptions, Entry: "KG_ENTRY", Symbols: s.Module}
	for _, slot := range s.Slots {
		if slot.Space == ConstantSpace && s.Module == nil {
			p.Symbols = append(p.Symbols, "&"+slot.Name)
		}
	}
	return p, err
}

// assertion matches how a compiler words the checks that the generator adds. Some leave out the quotes.
var assertion = regexp.MustCompile(`(?:"|: )kerngen: ([^"]*)`)

// SiteFile is what a #line directive calls the spec when its number is a site.
const SiteFile = "kg_spec_site"

var siteInLog = regexp.MustCompile(SiteFile + `([(:]|", line )(\d+)`)

// explain gives a compiler's refusal the place that the source's #line directives name.
func (s *sourceProgram) explain(err error) error {
	var refused *driver.CompileError
	if !errors.As(err, &refused) {
		return err
	}
	k := &s.Kernel
	e := &gpu.BuildError{Kernel: k.Name, Log: siteInLog.ReplaceAllStringFunc(refused.Log, func(place string) string {
		parts := siteInLog.FindStringSubmatch(place)
		site, _ := strconv.Atoi(parts[2])
		return k.Spec + parts[1] + strconv.Itoa(k.line(site))
	})}
	if e.Spec, e.Line, e.Message = firstError(e.Log); e.Line == 0 {
		e.Spec, e.Line = k.Spec, k.line(0)
	}
	e.Spec = strings.TrimPrefix(e.Spec, "./")
	if match := assertion.FindStringSubmatch(e.Message); match != nil {
		e.Message = match[1]
	}
	return e
}

// refuse is the error for a site of the spec that disagrees with the compiled entry.
func (s *sourceProgram) refuse(site int, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	return &gpu.BuildError{Spec: s.Kernel.Spec, Line: s.Kernel.line(site), Kernel: s.Kernel.Name, Message: message, Log: message}
}

// checkSignature holds the slots against an OpenCL kernel's parameters.
func (s *sourceProgram) checkSignature(params []driver.Param, variantType string) error {
	if len(params) != len(s.slots) {
		return s.refuse(0, "the spec passes %d parameters, and %s takes %d", len(s.slots), s.Entry, len(params))
	}
	for i, p := range params {
		slot := &s.slots[i]
		element := slot.element(variantType)
		if want := slot.mismatch(p, variantType); want != "" {
			declared := strings.TrimSpace(p.Space + " " + p.Declared + " " + p.Name)
			return s.refuse(slot.Site, "%s is %s %s, which parameter %d of %s (%s) is not", slot.Name, want, element, i+1, s.Entry, declared)
		}
	}
	return nil
}

// standsFor lists what else OpenCL code may call a type. An enum's sign is the compiler's choice, so either serves.
var standsFor = map[string][]string{
	"bool": {"uint8", "int8"}, "float16": {"uint16"}, "bfloat16": {"uint16"}, "int32": {"enum"}, "uint32": {"enum"},
}

// mismatch describes the slot if the parameter does not suit it, and is else empty.
func (s *slot) mismatch(p driver.Param, variantType string) string {
	element := s.element(variantType)
	same := p.Element == element || slices.Contains(standsFor[element], p.Element) || s.holdsRecords(variantType)
	points := same || p.Element == "void" || p.Element == "struct" && p.Bytes%s.width(variantType) == 0
	var fits bool
	var want string
	switch {
	case s.Space == SharedSpace:
		fits, want = points && p.Space == "local", "a local pointer to"
	case s.param.Form == Scalar:
		fits, want = same && p.Space == "" && p.Bytes == s.width(variantType), "a value of type"
	case s.param.Access == Read:
		fits, want = points && (p.Space == "global" || p.Space == "constant"), "a pointer to"
	default:
		fits, want = points && p.Space == "global" && !p.Const, "a pointer to writable"
	}
	if fits {
		return ""
	}
	return want
}
