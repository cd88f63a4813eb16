// Package sample turns recipes for a kernel's inputs into jobs, and judges what
// comes out. Generated tests link it, so it needs nothing of the generator but its types.
package sample

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

// A Signature is what all cases of a kernel share.
type Signature struct {
	Params    []Param // the open sizes, then the arguments
	Tolerance float64 // 0 leaves it to the types
}

// A Param is an open size or an argument.
type Param struct {
	Name, Type    string            // as the spec writes them
	Layouts       map[string]string // of those that it can have and that Go code declares, by their names
	Form          launch.Form
	Read, Written bool
	Overwritten   bool // every element, so it can start as rubbish
	Offsets       bool // of ragged rows, outside which no element is written
	Scatter       bool // so writes may collide
	Unsettled     bool // its order is by a key that may differ between devices, so near ties may swap
	Racy          bool // it depends on the order of atomic calls, so two runs need not agree
	AnyOrder      bool // the spec says that only the order of its elements does
	Restored      bool // a launch on what another has left in it would do other work
}

// A Case is one launch.
type Case struct {
	Site       int // of an example in generated tests, in place of its Name
	Name, Type string
	Offset     int     // in elements, of each buffer from an aligned address
	Pages      []int64 // the items in each page of a batch; nil for one page
	Alone      bool    // the body runs at most once, so nothing is Racy
	Inputs     []Input // one for each Param
}

// An Input is the given Values, or else Count made-up ones. Lists read 1,2,3.
type Input struct {
	Values   string
	Count    int64
	Bounds   string // the least and the greatest, for records those of each column with ; between; empty for zeros
	Fill     string // in place of those zeros
	Distinct bool   // whether to avoid repeats
	Offsets  bool   // whether they rise, as those of uneven rows
	Nil      bool   // whether an optional argument is left out
	Want     string // what a worked example leaves in it
}

// ExampleName is the Name of the example at a line of the spec.
func ExampleName(elementType string, line int) string {
	return path.Join(elementType, fmt.Sprint("example_at_line_", line))
}

func (p Param) stored(elementType string) *ir.Type {
	if p.Type != "T" {
		elementType = p.Type
	}
	return ir.FromLayout(cmp.Or(p.Layouts[elementType], elementType))
}

// Job makes a case's data, which is the same every time. Arrays that are given by name replace their recipes.
func (s Signature) Job(c Case, given map[string]values.Array) (trial.Job, error) {
	job, source := trial.Job{Type: c.Type, Offset: c.Offset, Pages: c.Pages, Alone: c.Alone}, rand.New(rand.NewPCG(1, 2))
	for i, p := range s.Params {
		t := p.stored(c.Type)
		job.Restored = job.Restored || p.Restored
		if c.Inputs[i].Nil {
			job.Operands = append(job.Operands, trial.Operand{Name: p.Name, Type: t.Layout(), Form: p.Form, Nil: true})
			continue
		}
		array, ok := given[p.Name]
		if !ok {
			var err error
			if array, err = c.Inputs[i].make(t, source); err != nil {
				return job, fmt.Errorf("%s needs a value: %w", p.Name, err)
			}
		}
		if p.Overwritten {
			array.Data = bytes.Repeat([]byte{trial.Canary}, len(array.Data))
		}
		job.Operands = append(job.Operands, trial.Operand{Name: p.Name, Type: t.Layout(), Width: int(t.Bytes), Form: p.Form, Data: array.Data, Read: p.Read, Written: p.Written})
	}
	return job, nil
}

func (in Input) make(t *ir.Type, source *rand.Rand) (values.Array, error) {
	if in.Values != "" {
		return values.Parse(t, in.Values)
	}
	if in.Fill != "" {
		one, err := values.Parse(t, in.Fill)
		return values.Array{Type: t, Data: bytes.Repeat(one.Data, int(in.Count))}, err
	}
	if t.IsRecord() {
		return in.makeRecords(t, source)
	}
	bounds, err := values.Parse(t, in.Bounds)
	switch {
	case err != nil || bounds.Len() == 0:
		return values.Zeros(t, in.Count), err
	case in.Offsets:
		return values.Offsets(bounds, in.Count, source), nil
	case in.Distinct:
		return values.Shuffled(bounds, in.Count, source), nil
	}
	return values.Random(bounds, in.Count, source), nil
}

func (in Input) makeRecords(t *ir.Type, source *rand.Rand) (values.Array, error) {
	records, bounds := values.Zeros(t, in.Count), strings.Split(in.Bounds, ";")
	for i, c := range t.Columns() {
		column, err := Input{Count: in.Count * int64(len(c.Offsets)), Bounds: bounds[i%len(bounds)]}.make(c.Type, source)
		if err != nil {
			return records, err
		}
		records.SetColumn(c, column)
	}
	return records, nil
}
