package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/cmd/examples/query/groups"
	"github.com/kerngen/kerngen/gen/gpu"
)

// A Question asks for the top groups of the rows that meet all conditions.
type Question struct {
	Where []string // such as "price >= 10"
	By    string   // the column of the keys
	Value string   // the column to add up, if any
	Rank  string   // count, sum or mean
	Top   int
}

// A Row is a group, with its key as the file writes it.
type Row struct {
	Label string
	groups.Group
}

var aggregates = map[string]groups.Aggregate{"count": groups.Count, "sum": groups.Sum, "mean": groups.Mean}

// Ask reads the file, and answers the question on the device.
func Ask(q gpu.Queue, file File, question Question) ([]Row, error) {
	rank, known := aggregates[question.Rank]
	switch {
	case question.By == "":
		return nil, errors.New("name the column to group by, with --by")
	case !known:
		return nil, fmt.Errorf("cannot rank by %q: choose count, sum or mean", question.Rank)
	case rank != groups.Count && question.Value == "":
		return nil, fmt.Errorf("name the column to take the %s of, with --value", question.Rank)
	}
	names := []string{question.By}
	if question.Value != "" {
		names = append(names, question.Value)
	}
	var conditions []condition
	for _, text := range question.Where {
		c, err := parseCondition(text)
		if err != nil {
			return nil, err
		}
		conditions, names = append(conditions, c), append(names, c.column)
	}
	columns, err := file.read(names)
	if err != nil {
		return nil, err
	}

	keys, label := columns[question.By].keys()
	query := groups.Query{Keys: keys, Values: slices.Repeat([]float64{math.NaN()}, len(keys)), Rank: rank, Top: question.Top}
	if question.Value != "" {
		if query.Values, err = columns[question.Value].numbers(); err != nil {
			return nil, err
		}
	}
	for _, c := range conditions {
		test, err := c.test(columns[c.column])
		if err != nil {
			return nil, err
		}
		query.Where = append(query.Where, test)
	}
	top, err := groups.Run(q, query)
	rows := make([]Row, len(top))
	for i, group := range top {
		if rows[i].Group = group; !math.IsNaN(group.Key) {
			rows[i].Label = label(group.Key)
		}
	}
	return rows, err
}
