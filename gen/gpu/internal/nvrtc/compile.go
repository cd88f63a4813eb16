package nvrtc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

const (
	errorInvalidOption = 5
	errorCompilation   = 6
)

// A Result is a compiled program.
type Result struct {
	Image []byte   // what the CUDA driver can load
	Names []string // a hand-written program's entry and symbols, mangled, and then any driver.CooperativeNote
	// These are set only for a Target that asks for a Report.
	PTX, Log string
	Usage    map[string]driver.Usage // by mangled name
}

// Compile returns a *driver.CompileError if the program is at fault.
func (c *Compiler) Compile(p driver.Program, target Target) (Result, error) {
	if p.HandWritten() {
		return c.compileForeign(p, target)
	}
	return c.compileWith(nil, p, target)
}

// compileWith takes headers by their names, which come before the toolkit's.
func (c *Compiler) compileWith(headers map[string]string, p driver.Program, target Target) (result Result, err error) {
	var names, texts []*byte
	for name, text := range headers {
		names, texts = append(names, dynlib.CString(name)), append(texts, dynlib.CString(text))
	}
	var expressions []string
	if p.HandWritten() {
		expressions = append([]string{p.Entry}, p.Symbols...)
	}
	var program uintptr
	err = c.call(&c.create, uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dynlib.CString(p.Text))),
		uintptr(unsafe.Pointer(dynlib.CString("kerngen.cu"))), uintptr(len(names)),
		uintptr(unsafe.Pointer(unsafe.SliceData(texts))), uintptr(unsafe.Pointer(unsafe.SliceData(names))))
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, c.call(&c.destroy, uintptr(unsafe.Pointer(&program)))) }()
	for _, expression := range expressions {
		if err := c.call(&c.addName, program, uintptr(unsafe.Pointer(dynlib.CString(expression)))); err != nil {
			return result, err
		}
	}
	var options []*byte
	for _, option := range c.options(p, target) {
		options = append(options, dynlib.CString(option))
	}
	if status := int32(c.compile.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])))); status != 0 {
		return result, c.explain(program, status)
	}
	if result, err = c.collect(program, target, expressions); err != nil || !p.HandWritten() {
		return result, err
	}
	text, err := c.fetch(program, &c.ptx)
	if err != nil {
		return result, err
	}
	items := ptxItems(dynlib.Text(text))
	result.Names = append(result.Names, cooperativeNotes(items, result.Names)...)
	return result, checkUnset(items, p.Text, expressions, result.Names)
}

func (c *Compiler) options(p driver.Program, target Target) []string {
	options := target.Options()
	if p.Specific {
		options[0] += "a"
	}
	if p.HandWritten() {
		if slices.ContainsFunc(p.Options, func(o string) bool { return strings.HasPrefix(strings.TrimLeft(o, "-"), "std") }) {
			options = options[:1]
		}
		options = append(options, "--device-as-default-execution-space")
		for _, dir := range c.includes {
			options = append(options, "--include-path="+dir)
		}
	}
	if target.Report {
		options = append(options, "--ptxas-options=-v")
		if c.Release() >= 12090 { // a hit in NVRTC's own cache would leave the log empty
			options = append(options, "--no-cache")
		}
	}
	return append(options, p.Options...)
}

func (c *Compiler) collect(program uintptr, target Target, expressions []string) (result Result, err error) {
	for _, expression := range expressions {
		var name *byte
		err := c.call(&c.loweredName, program, uintptr(unsafe.Pointer(dynlib.CString(expression))), uintptr(unsafe.Pointer(&name)))
		if err != nil {
			return result, err
		}
		result.Names = append(result.Names, dynlib.GoString(name))
	}
	if target.Report {
		log, logErr := c.fetch(program, &c.log)
		text, textErr := c.fetch(program, &c.ptx)
		if err := errors.Join(logErr, textErr); err != nil {
			return result, err
		}
		result.PTX, result.Log, result.Usage = dynlib.Text(text), string(log), readUsage(string(log))
	}
	if target.PTX {
		result.Image, err = c.fetch(program, &c.ptx)
	} else {
		result.Image, err = c.fetch(program, &c.cubin)
	}
	if err == nil && len(result.Image) <= 1 {
		err = &driver.CompileError{Log: "error: the options leave no code to load, as -dlto does; kerngen does not link"}
	}
	return result, err
}

// readUsage reads what ptxas -v prints.
func readUsage(log string) map[string]driver.Usage {
	usage := map[string]driver.Usage{}
	for _, part := range strings.Split(log, "Compiling entry function '")[1:] {
		figure := func(what string) (n int64) {
			if match := regexp.MustCompile(`(\d+) ` + what).FindStringSubmatch(part); match != nil {
				n, _ = strconv.ParseInt(match[1], 10, 64)
			}
			return n
		}
		name, _, _ := strings.Cut(part, "'")
		usage[name] = driver.Usage{
			Registers: figure("registers"), Shared: figure("bytes smem"),
			Stack: figure("bytes stack frame"), Spills: figure("bytes spill stores"),
		}
	}
	return usage
}

func (c *Compiler) explain(program uintptr, status int32) error {
	log, err := c.fetch(program, &c.log)
	log = bytes.ReplaceAll(log, []byte{0}, nil) // one stands between the report of ptxas and its errors
	switch {
	case err != nil:
		return errors.Join(c.check(&c.compile, status), err)
	case status == errorCompilation || status == errorInvalidOption:
		return &driver.CompileError{Log: dynlib.Text(log)}
	}
	return fmt.Errorf("%w: %s", c.check(&c.compile, status), dynlib.Text(log))
}
