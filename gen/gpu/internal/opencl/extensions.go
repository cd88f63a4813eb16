package opencl

import (
	"errors"
	"regexp"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// optional says what each extension gives that a kernel cannot do without.
var optional = map[string]string{
	"cl_khr_fp64":                   "float64",
	"cl_khr_int64_base_atomics":     "64-bit atomics",
	"cl_khr_int64_extended_atomics": "64-bit atomic min, max, and, or and xor",
}

var (
	enabling = regexp.MustCompile(`#[ \t]*pragma[ \t]+OPENCL[ \t]+EXTENSION[ \t]+(\w+)[ \t]*:[ \t]*enable`)
	lacking  = regexp.MustCompile(`kg_device_lacks (\w+)`)
)

// compileWithExtensions refuses a source that enables an extension which the device lacks.
// The pragma may be under a condition, so it becomes an #error and the preprocessor decides.
func (d *device) compileWithExtensions(source driver.Program) (*program, error) {
	strict := source
	strict.Text = enabling.ReplaceAllStringFunc(source.Text, func(pragma string) string {
		if name := enabling.FindStringSubmatch(pragma)[1]; optional[name] != "" && !slices.Contains(d.extensions, name) {
			return "#error kg_device_lacks " + name
		}
		return pragma
	})
	if source.HandWritten() && strict.Text != source.Text {
		if p, err := d.compile(source); err == nil { // people also enable what they do not use
			return p, nil
		}
	}
	p, err := d.compile(strict)
	if refused := new(*driver.CompileError); errors.As(err, refused) {
		if match := lacking.FindStringSubmatch((*refused).Log); match != nil {
			return nil, driver.Errorf(driver.ErrUnsupported, "%s has no %s (%s)", d.name, optional[match[1]], match[1])
		}
	}
	return p, err
}
