// Package op lists the operations. Each has a folder here, with its rules, plans and
// tuning, and a folder of templates. What several share is in kit.
package op

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/attention"
	"github.com/kerngen/kerngen/gen/internal/op/columns"
	"github.com/kerngen/kerngen/gen/internal/op/group"
	"github.com/kerngen/kerngen/gen/internal/op/histogram"
	"github.com/kerngen/kerngen/gen/internal/op/mapping"
	"github.com/kerngen/kerngen/gen/internal/op/matmul"
	"github.com/kerngen/kerngen/gen/internal/op/reduce"
	"github.com/kerngen/kerngen/gen/internal/op/rows"
	"github.com/kerngen/kerngen/gen/internal/op/scan"
	"github.com/kerngen/kerngen/gen/internal/op/sorting"
	"github.com/kerngen/kerngen/gen/internal/op/stencil"
	"github.com/kerngen/kerngen/gen/internal/op/transpose"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

var all = []*plan.Op{
	&mapping.Op,
	&reduce.Op,
	&scan.Op,
	&rows.Op,
	&columns.Op,
	&histogram.Op,
	&stencil.Op,
	&transpose.Op,
	&matmul.Op,
	&sorting.Op,
	&attention.Op,
	&group.Op,
}

// All lists the operations that have a body.
func All() []*plan.Op { return slices.Clone(all) }

// Flows is what the front end knows of them.
func Flows() (ops flow.Ops) {
	for _, op := range all {
		ops = append(ops, flow.Op{Name: op.Name, Flow: op.Flow})
	}
	return ops
}

// Find returns a kernel's operation, or reports that there is none.
func Find(k *spec.Kernel, errs *diag.List) *plan.Op {
	var names []string
	for _, op := range all {
		if op.Name == k.Op.Text {
			return op
		}
		names = append(names, op.Name)
	}
	errs.Addf(k.Op.Pos, "unknown op %q%s", k.Op.Text, diag.Choices(k.Op.Text, append(names, spec.SourceOp)))
	return nil
}
