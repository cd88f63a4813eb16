// Query filters the rows of a CSV file, groups them, and prints the top groups.
package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/cmd/examples/query/table"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	in           = pflag.StringP("in", "i", "", "the CSV file; by default, made-up sales with a year, region, product and amount")
	decimalComma = pflag.Bool("decimal-comma", false, "read numbers as 1234,5")
	where        = pflag.StringArray("where", nil, "a condition that a row must meet, such as 'year >= 2024'; can be repeated")
	by           = pflag.String("by", "", "the column to group by")
	value        = pflag.String("value", "", "the column to give the sum and the mean of")
	rank         = pflag.String("rank", "", "count, sum or mean; by default, the sum if there is a --value")
	top          = pflag.Int("top", 10, "how many groups to print")
)

func main() {
	program.Main(func(dev *gpu.Device) (err error) {
		file := table.File{Name: cmp.Or(*in, "sales"), DecimalComma: *decimalComma}
		question := table.Question{Where: *where, By: *by, Value: *value, Rank: cmp.Or(*rank, "sum"), Top: *top}
		if *in == "" {
			file.Data, question.By, question.Value = sales(), cmp.Or(*by, "product"), cmp.Or(*value, "amount")
		} else if file.Data, err = os.ReadFile(*in); err != nil {
			return err
		}
		if question.Value == "" {
			question.Rank = cmp.Or(*rank, "count")
		}
		rows, err := table.Ask(dev, file, question)
		if err != nil {
			return err
		}
		return show(question, rows)
	})
}

func sales() []byte {
	regions, products := []string{"north", "east", "south", "west"}, []string{"tea", "coffee", "cocoa", "mate", "juice", "water"}
	random, data := rand.New(rand.NewPCG(1, 2)), []byte("year,region,product,amount\n")
	for range 1000 {
		data = fmt.Appendf(data, "%d,%s,%s,%.2f\n", 2021+random.IntN(5), regions[random.IntN(len(regions))],
			products[random.IntN(len(products))], 20*random.ExpFloat64())
	}
	return data
}

func show(question table.Question, rows []table.Row) error {
	lines := [][]string{{question.By, "count", "sum", "mean"}}
	for _, row := range rows {
		lines = append(lines, []string{cmp.Or(row.Label, "(empty)"), strconv.Itoa(row.Count), figure(row.Sum, 15), figure(row.Mean, 10)})
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		if question.Value == "" {
			line = line[:2]
		}
		if strings.ContainsFunc(line[0], func(r rune) bool { return !strconv.IsGraphic(r) }) {
			line[0] = strconv.Quote(line[0])
		}
		if _, err := fmt.Fprintln(out, strings.Join(line, "\t")); err != nil {
			return err
		}
	}
	return out.Flush()
}

func figure(number float64, digits int) string {
	if math.IsNaN(number) {
		return "-"
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return strconv.FormatFloat(number, 'g', digits, 64)
}
