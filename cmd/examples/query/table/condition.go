package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kerngen/kerngen/cmd/examples/query/groups"
)

var (
	signs = map[string]uint8{
		"=": groups.Equal, "==": groups.Equal, "!=": groups.Less | groups.Greater, "<>": groups.Less | groups.Greater,
		"<": groups.Less, "<=": groups.Less | groups.Equal, ">": groups.Greater, ">=": groups.Greater | groups.Equal,
	}
	conditionParts = regexp.MustCompile(`^\s*([^\s<=>].*?)\s*(!?[<=>]+)\s*(.*?)\s*$`)
	leadingZero    = regexp.MustCompile(`^0\d`)
	isoDate        = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

type condition struct {
	column, bound string
	accepted      uint8
}

func parseCondition(text string) (condition, error) {
	parts := conditionParts.FindStringSubmatch(norm.NFC.String(text))
	if parts == nil || signs[parts[2]] == 0 || unquote(parts[3]) == "" {
		return condition{}, fmt.Errorf("the condition %q must be a column, one of = != < <= > >=, and a value", text)
	}
	return condition{unquote(parts[1]), unquote(parts[3]), signs[parts[2]]}, nil
}

func unquote(text string) string {
	for _, quote := range []string{`"`, "'"} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return text[1 : len(text)-1]
		}
	}
	return text
}

// isPadded is true of a code such as 007, which is not 7.
func isPadded(cell cell) bool { return leadingZero.MatchString(cell.text) }

// test compares numbers where it can. Of texts it orders only ISO dates, as 9 would be above 10, and 2/1 above 10/1.
func (c condition) test(column *column) (groups.Test, error) {
	numbers, err := column.numbers()
	bound, isNumber := column.parse(c.bound)
	orders := c.accepted != signs["="] && c.accepted != signs["!="]
	switch {
	case isNumber && orders:
		for i, cell := range column.cells {
			if err == nil && math.Abs(bound) >= exactLimit && numbers[i] == bound && cell.text != c.bound {
				err = fmt.Errorf("%v: %.40q in column %q is too long a number to compare with %s", cell.at, cell.text, column.name, c.bound)
			}
		}
		return groups.Test{Cells: numbers, Bound: bound, Accepted: c.accepted}, err
	case isNumber && err == nil && math.Abs(bound) < exactLimit && !slices.ContainsFunc(column.cells, isPadded):
		return groups.Test{Cells: numbers, Bound: bound, Accepted: c.accepted}, nil
	case isoDate.MatchString(c.bound):
		column = column.cut(len(c.bound)) // a day stands for all its times
		for _, cell := range column.cells {
			if cell.text != "" && !isoDate.MatchString(cell.text) {
				return groups.Test{}, fmt.Errorf("%v: %.40q in column %q is not a date such as %s", cell.at, cell.text, column.name, c.bound)
			}
		}
	case !isNumber && slices.ContainsFunc(numbers, func(v float64) bool { return !math.IsNaN(v) }):
		return groups.Test{}, fmt.Errorf("column %q holds numbers, and %q is not one; %s", column.name, c.bound, column.advice())
	case orders:
		return groups.Test{}, fmt.Errorf("< and > need a number or a date such as 2024-12-31, and %q is neither", c.bound)
	}
	ranks, texts := column.ranks()
	rank, found := slices.BinarySearch(texts, c.bound)
	if bound = float64(rank); !found {
		bound -= 0.5
	}
	return groups.Test{Cells: ranks, Bound: bound, Accepted: c.accepted}, nil
}
