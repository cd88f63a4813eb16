package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

type cell struct {
	text string
	at   place
}

type column struct {
	name         string
	field        int
	decimalComma bool
	cells        []cell
}

// A float64 holds every whole number below exactLimit.
const exactLimit = 1 << 53

var swapMarks = strings.NewReplacer(",", ".", ".", ",")

// withPoint turns a number of this column into one with a decimal point, and back.
func (c *column) withPoint(text string) string {
	if c.decimalComma {
		return swapMarks.Replace(text)
	}
	return text
}

// parse takes only decimal numbers, where strconv would also take "nan" or "0x10".
func (c *column) parse(text string) (number float64, ok bool) {
	number, err := strconv.ParseFloat(c.withPoint(text), 64)
	return number + 0, err == nil && strings.Trim(text, "0123456789+-.,eE") == "" // adding 0 turns -0 into 0
}

// numbers returns the cells' values, with NaN for those that are empty.
func (c *column) numbers() ([]float64, error) {
	numbers := slices.Repeat([]float64{math.NaN()}, len(c.cells))
	for i, cell := range c.cells {
		if cell.text == "" {
			continue
		}
		var ok bool
		if numbers[i], ok = c.parse(cell.text); !ok {
			return nil, fmt.Errorf("%v: %.40q in column %q is not a number; %s", cell.at, cell.text, c.name, c.advice())
		}
	}
	return numbers, nil
}

func (c *column) advice() string {
	if c.decimalComma {
		return "write one as -1234,5"
	}
	return "write one as -1234.5, or pass --decimal-comma for -1234,5"
}

// ranks returns each cell's place among the different texts, with NaN for those that are empty.
func (c *column) ranks() (ranks []float64, texts []string) {
	rank := map[string]float64{"": math.NaN()}
	for _, cell := range c.cells {
		if _, seen := rank[cell.text]; !seen {
			rank[cell.text], texts = 0, append(texts, cell.text)
		}
	}
	slices.Sort(texts)
	for i, text := range texts {
		rank[text] = float64(i)
	}
	for _, cell := range c.cells {
		ranks = append(ranks, rank[cell.text])
	}
	return ranks, texts
}

// cut returns a copy whose texts have at most so many bytes.
func (c *column) cut(length int) *column {
	short := *c
	short.cells = slices.Clone(c.cells)
	for i, cell := range c.cells {
		short.cells[i].text = cell.text[:min(len(cell.text), length)]
	}
	return &short
}

// keys returns a key for each cell, and the way back to its text.
func (c *column) keys() (keys []float64, label func(key float64) string) {
	if numbers, err := c.numbers(); err == nil && !slices.ContainsFunc(c.cells, c.isCode) {
		return numbers, c.format
	}
	ranks, texts := c.ranks()
	return ranks, func(key float64) string { return texts[int(key)] }
}

func (c *column) format(number float64) string {
	return c.withPoint(strconv.FormatFloat(number, 'f', -1, 64))
}

// isCode tells whether a number would lose more of its spelling than zeros at the end of a fraction, as 007 or a long ID would.
func (c *column) isCode(cell cell) bool {
	number, _ := c.parse(cell.text)
	text := c.withPoint(cell.text)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return math.Abs(number) >= exactLimit || text != "" && text != "-0" && c.withPoint(text) != c.format(number)
}
