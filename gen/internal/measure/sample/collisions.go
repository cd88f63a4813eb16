package sample

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

// MarkerArgs name the float32 scalars that a kernel's marking form takes after its own arguments.
var MarkerArgs = []string{"kgMark", "kgRelative", "kgAbsolute"}

// Compare holds a job's outputs against those of another run, which are nil where any will do.
// Of several writes to one element of a scatter any may stay, so where the runs differ, it runs the
// kernel's marking form. That stores the mark in each element which holds one of the values written to it.
func (s Signature) Compare(job trial.Job, got, want [][]byte, marker trial.Executor) error {
	excused, err := s.excuseNearTies(job, got, want, marker)
	if err != nil {
		return err
	}
	want = slices.Clone(want)
	for i, p := range s.Params {
		if p.Racy && !job.Alone {
			want[i] = nil
			continue
		}
		if p.AnyOrder && !job.Alone {
			excused[i], want[i] = p.sorted(job, got[i]), p.sorted(job, want[i])
			continue
		}
		if !p.Scatter {
			continue
		}
		excused[i] = bytes.Clone(excused[i])
		for _, c := range p.stored(job.Type).Columns() {
			column, err := s.excuseCollisions(job, i, c, got[i], want[i], marker)
			if err != nil {
				return fmt.Errorf("looking for writes that collide: %w", err)
			}
			arrayOf(job.Operands[i], excused[i]).SetColumn(c, column)
		}
	}
	return compare(job, excused, want, s.runTolerance)
}

// excuseCollisions returns a column of a scatter, with the wanted scalar wherever it holds one that was written there.
func (s Signature) excuseCollisions(job trial.Job, i int, c ir.Column, got, want []byte, marker trial.Executor) (values.Array, error) {
	columnOf := func(data []byte) values.Array { return arrayOf(job.Operands[i], data).Column(c) }
	held, wanted, excused := columnOf(got), columnOf(want), columnOf(bytes.Clone(got))
	tolerance := s.runTolerance(job, wanted)
	// A mark does not show in an element that has its value anyway, so there are two.
	for _, mark := range []float64{1, 0} {
		if values.Compare(excused, wanted, func(values.Array) values.Tolerance { return tolerance }) == nil {
			break
		}
		again := job
		again.Operands = slices.Concat(job.Operands, markerOperands(mark, tolerance.Relative, tolerance.Absolute))
		again.Operands[i].Data = got
		outputs, err := marker(again)
		if err != nil {
			return excused, err
		}
		marked, stored := columnOf(outputs[i]), storedMark(c.Type, mark)
		for at := range held.Len() {
			if bytes.Equal(marked.Element(at), stored) && !bytes.Equal(held.Element(at), stored) {
				copy(excused.Element(at), wanted.Element(at))
			}
		}
	}
	return excused, nil
}

func (p Param) sorted(job trial.Job, data []byte) []byte {
	return values.Array{Type: p.stored(job.Type), Data: data}.Sorted().Data
}

// Uncompared names the outputs that Compare passes over, and reports whether it has any others.
func (s Signature) Uncompared(job trial.Job) (names []string, others bool) {
	for _, p := range s.Params {
		if p.Racy && !job.Alone {
			names = append(names, p.Name)
		} else {
			others = others || p.Written
		}
	}
	return names, others
}

func markerOperands(numbers ...float64) (operands []trial.Operand) {
	for i, number := range numbers {
		data := binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(min(number, math.MaxFloat32))))
		operands = append(operands, trial.Operand{Name: MarkerArgs[i], Type: ir.Float32.Name, Form: launch.Scalar, Data: data})
	}
	return operands
}

func storedMark(t *ir.Type, mark float64) []byte {
	text := fmt.Sprint(mark)
	if t == ir.Bool {
		text = fmt.Sprint(mark != 0)
	}
	array, _ := values.Parse(t, text) // every type holds it
	return array.Data
}
