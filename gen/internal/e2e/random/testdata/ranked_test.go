package plain

import (
	"reflect"
	"slices"
)

const rankedRow, rankedTop = 150, 20

// rankRows gives a verdict the first results of each row of a product, each of which comes from one group of runs.
func (s *subject) rankRows(program int, v *verdict) {
	type element struct {
		keys    []any
		results []reflect.Value
	}
	l := layouts[s.op]
	for row := range l.runs / l.group / rankedRow {
		elements := make([]element, rankedRow)
		for column := range elements {
			replayGroup(l.group, func(item int) {
				results := s.run(program, v.columns, (row*rankedRow+column)*l.group+item, nil)
				elements[column] = element{orderedKeys, results}
			})
		}
		slices.SortStableFunc(elements, func(a, b element) int { return slices.CompareFunc(a.keys, b.keys, compareKeys) })
		for place, e := range elements[:rankedTop] {
			for i, result := range e.results {
				v.columns[3+i].set(row*rankedTop+place, result)
			}
		}
	}
}
