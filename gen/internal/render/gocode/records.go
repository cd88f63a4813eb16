package gocode

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// recordsView is what a wrapper needs for the element types that Go code declares.
type recordsView struct {
	Declarations []check.Declaration
	Layouts      []*check.Record
	imports      []string
}

// Declarations lists the types under funcs that a spec's kernels generate into their package.
func Declarations(kernels []*plan.Kernel) []check.Declaration { return recordsOf(kernels).Declarations }

func recordsOf(kernels []*plan.Kernel) (view recordsView) {
	records, paths := check.Records{}, map[string]string{}
	for _, k := range kernels {
		maps.Copy(records, k.Records)
	}
	for _, name := range records.Names() {
		view.Layouts = append(view.Layouts, records[name])
		maps.Copy(paths, records[name].Imports)
		for _, declared := range records[name].Declarations {
			if !slices.Contains(view.Declarations, declared) {
				view.Declarations = append(view.Declarations, declared)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if path.Base(paths[name]) == name {
			view.imports = append(view.imports, strconv.Quote(paths[name]))
		} else {
			view.imports = append(view.imports, fmt.Sprintf("%s %q", name, paths[name]))
		}
	}
	return view
}
