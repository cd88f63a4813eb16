// Package sample turns recipes for a kernel's inputs into jobs, and judges what
// comes out. Generated tests link it, so it needs nothing of the generator but its types.
package sample

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/trial"
	"github.com/kerngen/kerngen/gen/internal/values"
)

// A Signature is what all cases of a kernel share.
type Signature struct {
	Params    []Param // the open sizes, then the arguments
	Tolerance float64 // 0 leaves it to the types
}

// A Param is an open size or an argument.
type Param struct {
	Name, Type    string // as the spec writes them
	Form          launch.Form
	Read, Written bool
	Overwritten   bool // every element, so it can start as rubbish
	Scatter       bool // so writes may collide
}

// A Case is one launch.
type Case struct {
	Name, Type string
	Offset     int     // in elements, of each buffer from an aligned address
	Inputs     []Input // one for each Param
}

// An Input is the given Values, or else Count made-up ones. Lists read 1,2,3.
type Input struct {
	Values   string
	Count    int64
	Bounds   string // the least and the greatest; empty for zeros
	Distinct bool   // whether to avoid repeats
	Nil      bool   // whether an optional argument is left out
	Want     string // what a worked example leaves in it
}

func (p Param) stored(elementType string) *ir.Type {
	if p.Type == "T" {
		return ir.Scalar(elementType)
	}
	return ir.Scalar(p.Type)
}

// Job makes a case's data, which is the same every time. Arrays that are given by name replace their recipes.
func (s Signature) Job(c Case, given map[string]values.Array) (trial.Job, error) {
	job, source := trial.Job{Type: c.Type, Offset: c.Offset}, rand.New(rand.NewPCG(1, 2))
	for i, p := range s.Params {
		t := p.stored(c.Type)
		if c.Inputs[i].Nil {
			job.Operands = append(job.Operands, trial.Operand{Name: p.Name, Type: t.Name, Form: p.Form, Nil: true})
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
		job.Operands = append(job.Operands, trial.Operand{Name: p.Name, Type: t.Name, Form: p.Form, Data: array.Data, Read: p.Read, Written: p.Written})
	}
	return job, nil
}

func (in Input) make(t *ir.Type, source *rand.Rand) (values.Array, error) {
	if in.Values != "" {
		return values.Parse(t, in.Values)
	}
	bounds, err := values.Parse(t, in.Bounds)
	switch {
	case err != nil || bounds.Len() == 0:
		return values.Zeros(t, in.Count), err
	case in.Distinct:
		return values.Shuffled(bounds, in.Count, source), nil
	}
	return values.Random(bounds, in.Count, source), nil
}

// In a short output all elements may have cancelled, as in a Laplacian of one
// point. What is left is then rounding, whose size comes from the inputs.
const fewElements, residueShare = 8, 1.0 / 16

func inputMagnitude(job trial.Job) (largest float64) {
	for _, operand := range job.Operands {
		if t := ir.Scalar(operand.Type); operand.Read && t.Kind == ir.Float {
			largest = max(largest, values.Array{Type: t, Data: operand.Data}.MeanMagnitude())
		}
	}
	return largest
}

// Compare holds a job's outputs against those that are wanted, which are nil where any will do.
func (s Signature) Compare(job trial.Job, got, want [][]byte) (err error) {
	for i, operand := range job.Operands {
		if want[i] == nil {
			continue
		}
		t := ir.Scalar(operand.Type)
		have, wanted, tolerance := values.Array{Type: t, Data: got[i]}, values.Array{Type: t, Data: want[i]}, s.tolerance(job, t)
		wrong := values.Compare(have, wanted, tolerance, 0)
		if wrong != nil && wanted.Len() < fewElements {
			wrong = values.Compare(have, wanted, tolerance, inputMagnitude(job)*residueShare)
		}
		if wrong != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", operand.Name, wrong))
		}
	}
	return err
}

// tolerance allows for the narrowest arithmetic that the arguments suggest, and
// for a 16-bit output being rounded the other way.
func (s Signature) tolerance(job trial.Job, output *ir.Type) float64 {
	arithmetic := 1e-10
	for _, operand := range job.Operands {
		if t := ir.Scalar(operand.Type); t.Kind == ir.Float && t != ir.Float64 {
			arithmetic = 1e-4
		}
	}
	return max(cmp.Or(s.Tolerance, arithmetic), map[*ir.Type]float64{ir.Float16: 0x1p-9, ir.BFloat16: 0x1p-6}[output])
}

// CheckExample fails unless a kernel gives what a worked example wants.
func (s Signature) CheckExample(dev *gpu.Device, kernel trial.Kernel, example Case) error {
	job, err := s.Job(example, nil)
	if err != nil {
		return err
	}
	got, err := trial.Outputs(dev, kernel, job)
	if err != nil {
		return err
	}
	return s.CompareExample(example, job, got)
}

// CompareExample is the judgement of CheckExample.
func (s Signature) CompareExample(example Case, job trial.Job, got [][]byte) error {
	want := make([][]byte, len(s.Params))
	for i, p := range s.Params {
		array, err := values.Parse(p.stored(example.Type), example.Inputs[i].Want)
		if want[i] = array.Data; err != nil {
			return err
		}
	}
	return s.Compare(job, got, want)
}
