package sample

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

const (
	// Where terms cancel, what is left is rounding, whose size comes from the inputs.
	residueShare = 1.0 / 16
	// At the default tolerance, a 0 of a float32 example may be off by about six roundings of its inputs.
	zeroShare = 1.0 / 256
	// In an output this short, from inputs this short, all elements may have cancelled, as in a Laplacian of one point.
	shortOutput, shortInput = 7, 256
)

func compare(job trial.Job, got, want [][]byte, tolerance func(trial.Job, values.Array) values.Tolerance) (err error) {
	for i, operand := range job.Operands {
		if want[i] == nil || bytes.Equal(got[i], want[i]) {
			continue
		}
		toleranceOf := func(column values.Array) values.Tolerance { return tolerance(job, column) }
		if wrong := values.Compare(arrayOf(operand, got[i]), arrayOf(operand, want[i]), toleranceOf); wrong != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", operand.Name, wrong))
		}
	}
	return err
}

func arrayOf(operand trial.Operand, data []byte) values.Array {
	return values.Array{Type: ir.FromLayout(operand.Type), Data: data}
}

// ownTolerance holds each element to its own magnitude. It allows for the narrowest
// arithmetic that the arguments suggest, and for a narrow output being rounded the other way.
func (s Signature) ownTolerance(job trial.Job, output *ir.Type) values.Tolerance {
	arithmetic, rounding := ir.Float64.Tolerance.Arithmetic, output.Tolerance
	for _, operand := range job.Operands {
		for _, c := range ir.FromLayout(operand.Type).Columns() {
			arithmetic = max(arithmetic, c.Type.Tolerance.Arithmetic)
		}
	}
	return values.Tolerance{Relative: max(cmp.Or(s.Tolerance, arithmetic), rounding.Relative), Absolute: rounding.Absolute}
}

// runTolerance also allows for terms that cancel, by the magnitude that most elements have.
// The large ones count only as far as the inputs bear them out, so that outliers hide nothing.
func (s Signature) runTolerance(job trial.Job, want values.Array) values.Tolerance {
	tolerance, magnitudes := s.ownTolerance(job, want.Type), want.Magnitudes()
	usual := inputMagnitude(job, anyLength) * residueShare
	if len(magnitudes.Sample) >= 4 {
		usual = max(usual, magnitudes.Quantile(0.25))
	}
	usual = min(usual, magnitudes.Mean)
	if want.Len() <= shortOutput {
		usual = max(usual, inputMagnitude(job, func(n int64) bool { return n <= shortInput })*residueShare)
	}
	tolerance.Absolute = max(tolerance.Absolute, tolerance.Relative*usual)
	return tolerance
}

// exampleTolerance allows for terms that cancel only where 0 is wanted, which has no magnitude to go by.
func (s Signature) exampleTolerance(job trial.Job, want values.Array) values.Tolerance {
	tolerance := s.ownTolerance(job, want.Type)
	inputs := cmp.Or(inputMagnitude(job, func(n int64) bool { return n > 1 }), inputMagnitude(job, anyLength), 1)
	residue := min(inputs*zeroShare, residueShare)
	tolerance.AtZero = tolerance.Relative * min(residue, cmp.Or(want.Magnitudes().Least, residue))
	return tolerance
}

func anyLength(int64) bool { return true }

// inputMagnitude is the largest median of the float inputs whose lengths count.
func inputMagnitude(job trial.Job, counts func(length int64) bool) (largest float64) {
	for _, operand := range job.Operands {
		input := arrayOf(operand, operand.Data)
		for _, c := range input.Type.Columns() {
			if operand.Read && counts(input.Len()*int64(len(c.Offsets))) {
				magnitudes := input.Column(c).Magnitudes()
				largest = max(largest, min(magnitudes.Quantile(0.5), magnitudes.Mean))
			}
		}
	}
	return largest
}

// Against returns a job whose overwritten buffers start with every bit the opposite of
// what is wanted, so that no element which the kernel leaves alone can pass.
func (s Signature) Against(job trial.Job, want [][]byte) trial.Job {
	return s.against(job, want, func(i int) bool {
		p := s.Params[i]
		return p.Overwritten || p.Form == launch.Flat && !p.Read
	})
}

func (s Signature) against(job trial.Job, want [][]byte, isOverwritten func(operand int) bool) trial.Job {
	job.Operands = slices.Clone(job.Operands)
	for i := range job.Operands {
		if want[i] != nil && isOverwritten(i) {
			opposite := make([]byte, len(want[i]))
			copy(opposite, job.Operands[i].Data)
			for at, end := s.writtenBytes(job, i, int64(len(opposite))); at < end; at++ {
				opposite[at] = ^want[i][at]
			}
			job.Operands[i].Data = opposite
		}
	}
	return job
}

// writtenBytes is the range of an output that the kernel writes: all of it, or its ragged rows.
func (s Signature) writtenBytes(job trial.Job, output int, length int64) (from, to int64) {
	if s.Params[output].Form != launch.Flat {
		return 0, length
	}
	i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Offsets })
	starts, size := values.Array{Type: s.Params[i].stored(job.Type), Data: job.Operands[i].Data}, s.Params[output].stored(job.Type).Bytes
	if starts.Len() == 0 {
		return 0, 0 // the launch says what is wrong, as it does of offsets that leave the buffer
	}
	within := func(row int64) int64 { return min(max(starts.Int(row), 0), length/size) * size }
	return within(0), within(starts.Len() - 1)
}

// CheckExample fails unless a run gives what a worked example wants.
func (s Signature) CheckExample(example Case, run trial.Executor) error {
	job, err := s.Job(example, nil)
	if err != nil {
		return err
	}
	want := make([][]byte, len(s.Params))
	for i, p := range s.Params {
		array, err := values.Parse(p.stored(example.Type), example.Inputs[i].Want)
		if want[i] = array.Data; err != nil {
			return err
		}
	}
	// A hand-written kernel need not write all of an out, but then the example must say what it held.
	got, err := run(s.against(job, want, func(i int) bool {
		p := s.Params[i]
		return p.Overwritten || !p.Read && !p.Scatter && example.Inputs[i].Values == ""
	}))
	if err != nil {
		return err
	}
	hint := ""
	for i, p := range s.Params {
		if want[i] != nil && p.AnyOrder {
			got[i], want[i] = p.sorted(job, got[i]), p.sorted(job, want[i])
		} else if want[i] != nil && p.Racy && !job.Alone && !bytes.Equal(got[i], want[i]) {
			hint = fmt.Sprintf("; %s may depend on the order of the items, and if only its own order does, write compare: {%[1]s: sorted} under test", p.Name)
		}
	}
	if err := compare(job, got, want, s.exampleTolerance); err != nil {
		return fmt.Errorf("%w%s", err, hint)
	}
	return nil
}
