package examples

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kerngen/kerngen/cmd/examples/query/table"
	"github.com/kerngen/kerngen/gen/gpu"
)

type sale struct {
	day, region, product string
	shop                 int
	amount               float64 // in quarters, which add up exactly; NaN if it is missing
}

func TestQuery(t *testing.T) {
	random, sales := rand.New(rand.NewPCG(1, 2)), make([]sale, 30_011)
	file := table.File{Name: "sales.csv", Data: []byte("day,region,product,shop,amount\n")}
	for i := range sales {
		s := sale{
			fmt.Sprintf("2024-%02d-15", 1+random.IntN(12)), []string{"east", "west", "north", ""}[random.IntN(4)],
			fmt.Sprint("p", random.IntN(3000)), random.IntN(400) - 200, float64(random.IntN(400)-100) / 4,
		}
		if random.IntN(10) == 0 {
			s.amount = math.NaN()
		}
		sales[i], file.Data = s, fmt.Appendf(file.Data, "%s,%s,%s,%d,%s\n", s.day, s.region, s.product, s.shop, strings.Trim(fmt.Sprint(s.amount), "Na"))
	}
	const top = 20
	cases := []struct {
		question table.Question
		want     []table.Row
	}{
		{
			table.Question{Where: []string{"region != west", "day >= 2024-03-01", "shop<150"}, By: "product", Rank: "sum"},
			plainGroups(sales, func(s sale) (string, bool) {
				return s.product, s.region != "west" && s.region != "" && s.day >= "2024-03-01" && s.shop < 150
			}, func(r table.Row) float64 { return r.Sum }),
		},
		{
			table.Question{By: "shop", Rank: "count"},
			plainGroups(sales, func(s sale) (int, bool) { return s.shop, true }, func(r table.Row) float64 { return float64(r.Count) }),
		},
		{
			table.Question{Where: []string{"amount > -3.25", "region = 'east'"}, By: "shop", Rank: "mean"},
			plainGroups(sales, func(s sale) (int, bool) { return s.shop, s.amount > -3.25 && s.region == "east" }, func(r table.Row) float64 { return r.Mean }),
		},
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for _, c := range cases {
			c.question.Value, c.question.Top = "amount", top
			got, err := table.Ask(dev, file, c.question)
			must(t, err)
			if got, want := listed(got), listed(c.want[:top]); got != want {
				t.Errorf("%+v:\ngot  %s\nwant %s", c.question, got, want)
			}
		}
	})
}

func plainGroups[K cmp.Ordered](sales []sale, keyOf func(sale) (key K, passes bool), score func(table.Row) float64) (rows []table.Row) {
	amounts := map[K][]float64{}
	for _, s := range sales {
		if key, passes := keyOf(s); passes {
			amounts[key] = append(amounts[key], s.amount)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(amounts)) {
		row := table.Row{Label: fmt.Sprint(key)}
		row.Count = len(amounts[key])
		filled := slices.DeleteFunc(amounts[key], math.IsNaN)
		for _, amount := range filled {
			row.Sum += amount
		}
		if row.Mean = row.Sum / float64(len(filled)); len(filled) == 0 {
			row.Sum = math.NaN()
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b table.Row) int { return cmp.Compare(score(b), score(a)) })
	return rows
}

func listed(rows []table.Row) string {
	var parts []string
	for _, r := range rows {
		parts = append(parts, fmt.Sprintf("%s:%d,%v,%v", r.Label, r.Count, r.Sum, r.Mean))
	}
	return strings.Join(parts, " ")
}

// askSums adds up v by k. Reading is the same for all devices, so it takes the one that compiles nothing.
func askSums(t *testing.T, file table.File, where ...string) (string, error) {
	dev, err := gpu.Open("go")
	must(t, err)
	defer func() { must(t, dev.Close()) }()
	file.Name = "t.csv"
	rows, err := table.Ask(dev, file, table.Question{Where: where, By: "k", Value: "v", Rank: "sum", Top: 9})
	return listed(rows), err
}

func TestQueryReadsFilesAsSaved(t *testing.T) {
	const plain = "k,v\né,1.5\nb,1\né,2.5\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for _, file := range []table.File{
		{Data: []byte(plain)},
		{Data: []byte(wide)},
		{Data: []byte("\ufeffk,v\r\né,1.5\r\nb,1\r\ne\u0301,2.5")},
		{Data: []byte("sep=;\n\"K\";\"V\"\n\"é\";1,5\nb;1\né;2,5\n"), DecimalComma: true},
		{Data: []byte("Sales, by key\t\t\n\nk\tnote\tv\né\t\t1.5\nb\t\"two\nlines\"\t1\n\t\t\né\t\t25e-1\t\n")},
		{Data: []byte("v | k\n1.5 | é\nv | k\n1 | \"b\"\n+2.50 | é \n")},
	} {
		if got, err := askSums(t, file); err != nil || got != "é:2,4,2 b:1,1,1" {
			t.Errorf("%q gives %s, %v", file.Data, got, err)
		}
	}
}

func TestQueryCells(t *testing.T) {
	for _, c := range []struct{ rows, where, want string }{
		{"", "", ""},
		{"a,1", "v > 1", ""},
		{"a,1", "k = b", ""},
		{"a,\n,2\n,\nb,-1\nb,", "", ":1,2,2 b:2,-1,-1 a:1,NaN,NaN"},
		{"1,1\n1.0,1\n-0,1\n0,1\n10,2\n9,2", "", "0:2,2,1 1:2,2,1 9:1,2,2 10:1,2,2"},
		{"7,1\n007,2", "", "007:1,2,2 7:1,1,1"},
		{"9007199254740993,1\n9007199254740992,2", "", "9007199254740992:1,2,2 9007199254740993:1,1,1"},
		{"9007199254740993,1\n9007199254740992,2", "k = 9007199254740993", "9007199254740993:1,1,1"},
		{"a,9\nb,10\nc,", "v >= 9.5", "b:1,10,10"},
		{"a,9\nb,10.0\nc,", "v != 10", "a:1,9,9"},
		{"7,1\n007,2", "k = 007", "007:1,2,2"},
		{"a,1e308\na,1e308", "", "a:2,+Inf,1e+308"},
		{"2024-12-31 10:00,1\n2025-01-01 00:00,2", "k <= 2024-12-31", "2024-12-31 10:00:1,1,1"},
		{"a,1\n5,2", "k = 5", "5:1,2,2"},
		{"2024-01-31,1\n2024-02-01,2\n,3", "k < 2024-02-01", "2024-01-31:1,1,1"},
	} {
		where := slices.DeleteFunc([]string{c.where}, func(s string) bool { return s == "" })
		if got, err := askSums(t, table.File{Data: []byte("k,v\n" + c.rows)}, where...); err != nil || got != c.want {
			t.Errorf("%q where %q: got %s, %v; want %s", c.rows, c.where, got, err, c.want)
		}
	}
}

func TestQueryRefusals(t *testing.T) {
	for _, c := range []struct{ text, where, want string }{
		{"\n", "v > 0", "t.csv: the file has no rows"},
		{"Title\nk;w\na;1", "v > 0", `t.csv:2:1: no column is named "v"; the header has ["k" "w"]`},
		{"a,b\nk,v\n", "v > 0", `t.csv:1:1: no column is named "k"`},
		{"k,v,V\n", "v > 0", `t.csv:1:5: a second column is named "v"`},
		{"k\",v\na,1", "v > 0", `t.csv:1:2: bare "`},
		{"k,v\n\"a,1\nb,2\n", "v > 0", "in the row that starts on line 2"},
		{"k,v\na\n", "v > 0", "t.csv:2:1: the header has 2 cells, and this row has 1"},
		{"k,v\na,1,5\n", "v > 0", "t.csv:2:5: the header has 2 cells, and this row has 3"},
		{"k,v\nZ\xfcrich,1\n", "v > 0", "t.csv:2:2: this is not UTF-8"},
		{"k,v\n\"a\nb\",1\nc,NaN\n", "v > 0", `t.csv:4:3: "NaN" in column "v" is not a number`},
		{"k,v\na,1e999\n", "v > 0", `t.csv:2:3: "1e999"`},
		{"k;v\na;1,5\n", "v > 0", "pass --decimal-comma"},
		{"k,v\n9,1\nn/a,2\n", "k > 10", `t.csv:3:1: "n/a" in column "k" is not a number`},
		{"k,v\n31/01/2024,1\n", "k = 2024-01-31", `t.csv:2:1: "31/01/2024" in column "k" is not a date`},
		{"k,v\n31/01/2024,1\n", "k > 1/2/2024", "need a number or a date"},
		{"k,v\n9007199254740993,1\n", "k > 9007199254740992", `t.csv:2:1: "9007199254740993" in column "k" is too long`},
		{"k,v\na,1\n", "v = ten", `column "v" holds numbers, and "ten" is not one`},
		{"k,v\na,1\n", "v => 1", "must be a column, one of"},
		{"k,v\na,1\n", "v =", "must be a column, one of"},
	} {
		_, err := askSums(t, table.File{Data: []byte(c.text)}, c.where)
		refused(t, err, c.want)
	}
	for want, question := range map[string]table.Question{
		"--by":           {Rank: "count", Top: 1},
		"--value":        {By: "k", Rank: "mean", Top: 1},
		`rank by "most"`: {By: "k", Rank: "most", Top: 1},
		"top 0":          {By: "k", Rank: "count"},
	} {
		_, err := table.Ask(nil, table.File{Data: []byte("k\na\n")}, question)
		refused(t, err, want)
	}
}
