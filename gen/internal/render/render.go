// Package render runs the templates, and names the files. Below it, ccode lays kernels out as CUDA and OpenCL, and
// gocode as Go. Templates call the exported methods of their views by name, so a search for callers must cover templates/.
package render

import (
	"strings"

	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A Header returns the first line of the generated file with the given name.
type Header func(file string) string

// Stem is the name of the files that hold a variant's sources, without the extension. Only a hand-written
// kernel has files for each variant. The ending keeps it from being a name that Windows reserves.
func Stem(v *plan.Variant) string {
	stem := strings.ToLower(strings.ReplaceAll(v.Kernel.Name.Text, "-", "_"))
	if v.Kernel.Source != nil {
		stem += v.Suffix()
	}
	return stem + "_gen"
}
