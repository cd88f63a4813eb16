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

// A missing header is replaced by one of another name, so that __has_include does not find it.
const (
	missingName = "kg_missing.h"
	leftOut     = "#define KG_LEFT_OUT\n#include <stddef.h>\n"
)

// A foreignBuild is a hand-written program, less what has turned out to be for the host. No list could name all of that, so the compiler tells.
type foreignBuild struct {
	*Compiler
	program  driver.Program
	target   Target
	includes []string
	headers  map[string]string
	missing  []string
	broken   []string // each header that does not compile, with its first error
}

func (c *Compiler) compileForeign(p driver.Program, target Target) (Result, error) {
	b := &foreignBuild{Compiler: c, program: p, target: target, headers: maps.Clone(standIns())}
	b.headers[missingName] = "#define KG_NOT_FOUND\n" + leftOut
	for _, match := range includeLine.FindAllStringSubmatch(p.Text, -1) {
		switch name := match[1]; {
		case slices.Contains(b.missing, name) || slices.Contains(b.includes, name):
		case b.headers[name] != "" || c.isInstalled(name):
			b.includes = append(b.includes, name)
		default:
			b.missing = append(b.missing, name)
		}
	}
	b.program.Text = includeLine.ReplaceAllStringFunc(p.Text, func(line string) string {
		if slices.Contains(b.missing, includeLine.FindStringSubmatch(line)[1]) {
			return "#include <" + missingName + ">"
		}
		return line
	})
	result, log, err := b.compile()
	if unknown := unknownError(log); unknown != "" {
		// The host's headers bring in standard ones. Those come last, as they may clash with the source's own names.
		b.headers["math.h"] += b.standardIncludes()
		var second string
		if result, second, err = b.compile(); !strings.Contains(second, unknown) || unknownError(second) == unknown {
			log = second
		}
	}
	if log != "" {
		return result, &driver.CompileError{Log: c.blameHeaders(b.withHeaderNote(log))}
	}
	return result, err
}

// compile leaves out more and more. It returns a log if the program is at fault all the same.
func (b *foreignBuild) compile() (result Result, log string, err error) {
	for p, doubts := b.program, findDoubts(b.program.Text); ; {
		p.Text = doubts.text()
		result, err = b.compileWith(b.headers, p, b.target)
		refused := new(driver.CompileError)
		if !errors.As(err, &refused) {
			return result, "", err
		}
		if !b.leaveOutHeaders(refused.Log) && !doubts.leaveOut(refused.Log) {
			return result, doubts.withCauses(refused.Log), err
		}
	}
}

// standardIncludes includes each stand-in for a standard header, unless that needs one which is not installed.
func (b *foreignBuild) standardIncludes() (text string) {
	files, _ := standInFiles.ReadDir("include") // embedded, so it cannot fail
	for _, file := range files {
		lacking := slices.ContainsFunc(includeLine.FindAllStringSubmatch(standIns()[file.Name()], -1), func(match []string) bool {
			return standIns()[match[1]] == "" && !b.isInstalled(match[1])
		})
		if !lacking && filepath.Ext(file.Name()) != ".cuh" {
			text += "#include <" + file.Name() + ">\n"
		}
	}
	return text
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
			b.broken, b.headers[name] = append(b.broken, name+" ("+failure+")"), leftOut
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

// unknownError finds the error that a header's lack may have caused. An unknown type at the start of a
// parameter list makes the function a variable, so other errors can come first.
func unknownError(log string) string {
	all := errorLine.FindAllString(log, -1)
	if len(all) > 0 && unknownName.MatchString(all[0]) {
		return all[0]
	}
	for _, e := range all {
		if strings.Contains(e, "#error") {
			break
		} else if strings.Contains(e, "is undefined") || strings.Contains(e, "has no member") || strings.Contains(e, "namespace name") {
			return e
		}
	}
	return ""
}

// withHeaderNote leads with such an error, and adds the headers that were left out.
func (b *foreignBuild) withHeaderNote(log string) string {
	unknown, note := unknownError(log), ""
	if unknown == "" {
		return log
	} else if unknown != errorLine.FindString(log) {
		log = unknown + "\n" + log
	}
	if b.missing != nil {
		note += fmt.Sprintf("; headers %s: %s; if device code needs one, list its folder under include, or install the CUDA toolkit's", notFound, strings.Join(b.missing, ", "))
	}
	if b.broken != nil {
		note += "; headers that device code cannot use: " + strings.Join(b.broken, ", ")
	}
	return strings.Replace(log, unknown, unknown+note, 1)
}
