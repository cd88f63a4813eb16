package formula_test

import (
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

func evaluate(text string, n int64) (int64, error) {
	f, err := formula.Parse(text)
	if err != nil {
		return 0, err
	}
	bound, err := f.Bind([]string{"$unused", "n"})
	if err != nil {
		return 0, err
	}
	return bound([]int64{0, n})
}

func TestValuesSurviveFoldingAndPrinting(t *testing.T) {
	const n = 7
	for text, want := range map[string]int64{
		"1 + n*2":                    1 + n*2,
		"(1 + n) * 2":                (1 + n) * 2,
		"20 - (n - 2)":               20 - (n - 2),
		"1 + n<<2":                   1 + n<<2,
		"-n / 2":                     -n / 2,
		"-n % 4":                     -n % 4,
		"n&5 | 8 ^ 1":                n&5 | 8 ^ 1,
		"min(9, n, 8) + max(n, 0x8)": 15,
		"ceildiv(n, 2)":              4,
		"ceildiv(0, n)":              0,
		"ceilpow2(n) + ceilpow2(8)":  16,
		"floorpow2(n)+floorpow2(0)":  5,
		"where(n > 7, 1/0, 3)":       3,
		"n == 7 || 1/0":              1,
		"n/n * (-1 << 63)":           -1 << 63,
		"1 && n":                     1,
		"!(n <= 7) || n != 7":        0,
	} {
		f, err := formula.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for _, form := range []string{text, f.Fold(nil).String(), f.Fold(map[string]int64{"n": n}).String()} {
			if got, err := evaluate(form, n); got != want || err != nil {
				t.Errorf("%s (from %s) = %d, %v; want %d", form, text, got, err, want)
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"n * n":           "overflows",
		"n + n":           "overflows",
		"-n - n - n":      "overflows",
		"n << 1":          "overflows",
		"ceilpow2(n + 1)": "overflows",
		"n % 0":           "divides by zero",
		"1 >> -1":         "negative",
		"m":               "undefined: m",
		"010":             "octal",
		"2.5":             "not a 64-bit integer",
		"min(n":           `missing ")"`,
		"n +":             "ends too soon",
		"n n":             "unexpected",
		"sqrt(n)":         "unknown function",
		"ceildiv(n)":      "takes 2 operands",
	} {
		if _, err := evaluate(text, 1<<62); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestBracketsSuitC(t *testing.T) {
	f, err := formula.Parse("1 + n<<2")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := f.Format(strings.ToUpper), "1 + (N << 2)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
