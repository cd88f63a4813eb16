package nvrtc

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

var (
	includeLine = regexp.MustCompile(`(?m)^#include <(.+?)>`)
	errorLine   = regexp.MustCompile(`(?m)^(?:(.+)\((\d+)\): (?:catastrophic )?error|ptxas (?:fatal|error)).*`)
)

const notFound = "not found"

// A foreignBuild is a hand-written program, less what has turned out to be for the host. No list could name all of that, so the compiler tells.
type foreignBuild struct {
	*Compiler
	program  driver.Program
	target   Target
	includes []string
	headers  map[string]string
	missing  []string
	broken   []string // each header that does not compile, with its first error
	doubts   *doubts
}

func (c *Compiler) compileForeign(p driver.Program, target Target) (Result, error) {
	b := &foreignBuild{Compiler: c, program: p, target: target, headers: maps.Clone(standIns()), doubts: findDoubts(p.Text)}
	for _, match := range includeLine.FindAllStringSubmatch(p.Text, -1) {
		switch name := match[1]; {
		case slices.Contains(b.missing, name) || slices.Contains(b.includes, name):
		case b.headers[name] != "" || c.isInstalled(name):
			b.includes = append(b.includes, name)
		default:
			b.missing, b.headers[name] = append(b.missing, name), "#define KG_NOT_FOUND\n#include <stddef.h>\n"
		}
	}
	for {
		p.Text = b.doubts.text()
		result, err := c.compileWith(b.headers, p, target)
		refused := new(driver.CompileError)
		if !errors.As(err, &refused) {
			return result, err
		}
		if !b.leaveOutHeaders(refused.Log) && !b.doubts.leaveOut(refused.Log) {
			return result, &driver.CompileError{Log: c.blameHeaders(b.withHeaderNote(b.doubts.withCauses(refused.Log)))}
		}
	}
}

func (c *Compiler) isInstalled(header string) bool {
	return slices.ContainsFunc(c.includes, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, header))
		return err == nil
	})
}

// leaveOutHeaders tries each header by itself, if an error lies in one. It reports whether any has failed.
func (b *foreignBuild) leaveOutHeaders(log string) bool {
	if !slices.ContainsFunc(errorLine.FindAllStringSubmatch(log, -1), func(e []string) bool {
		return standIns()[e[1]] != "" || slices.ContainsFunc(b.Compiler.includes, func(dir string) bool { return strings.HasPrefix(e[1], dir) })
	}) {
		return false
	}
	before := len(b.broken)
	for _, name := range b.includes {
		if failure := b.probe(name); failure != "" {
			b.broken, b.headers[name] = append(b.broken, name+" ("+failure+")"), "#include <stddef.h>\n"
		}
	}
	b.includes = nil
	return len(b.broken) > before
}

// probe returns the first error of a header by itself. A file's kernels all ask the same.
func (b *foreignBuild) probe(header string) string {
	target := Target{Arch: b.target.Arch, PTX: true}
	p := driver.Program{Text: "#include <math.h>\n#include <limits.h>\n#include <" + header + ">\n__global__ void kg_probe() {}\n", Entry: "kg_probe", Options: b.program.Options}
	failure, _ := b.probes.LoadOrStore(fmt.Sprint(target, p.Parts()), sync.OnceValue(func() string {
		refused := new(driver.CompileError)
		if _, err := b.compileWith(standIns(), p, target); !errors.As(err, &refused) {
			return ""
		}
		_, message, _ := strings.Cut(errorLine.FindString(refused.Log), "error: ")
		message, _, _ = strings.Cut(message, " (")
		return message
	}))
	return failure.(func() string)()
}

// unknownName matches the errors that a header's lack can cause.
var unknownName = regexp.MustCompile(`undefined|has no member|is not a (template|type|class|namespace)|must be a (class or )?namespace|incomplete type|expected a|not defined|no storage class|explicit type is missing`)

// withHeaderNote adds the headers that were left out to the first error, if that could be why.
func (b *foreignBuild) withHeaderNote(log string) string {
	first, note := errorLine.FindString(log), ""
	if !unknownName.MatchString(first) {
		return log
	}
	if b.missing != nil {
		note += fmt.Sprintf("; headers %s: %s; if device code needs one, list its folder under include, or install the CUDA toolkit's", notFound, strings.Join(b.missing, ", "))
	}
	if b.broken != nil {
		note += "; headers that device code cannot use: " + strings.Join(b.broken, ", ")
	}
	return strings.Replace(log, first, first+note, 1)
}
