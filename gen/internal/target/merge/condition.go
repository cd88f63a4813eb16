package merge

import (
	"fmt"
	"slices"
	"strings"
)

// A choice is the values of KG_VARIANT and KG_PLAN.
type choice struct{ variant, plan int }

// A family is some variants in which one test of KG_PLAN tells the wanted plans from the others.
type family struct{ variants, wanted, others []int }

// condition is true of some of the choices, given by index, and false of the rest.
func condition(choices []choice, chosen []int) string {
	byVariant := make([]family, choices[len(choices)-1].variant+1)
	for i, c := range choices {
		if f := &byVariant[c.variant]; slices.Contains(chosen, i) {
			f.wanted = append(f.wanted, c.plan)
		} else {
			f.others = append(f.others, c.plan)
		}
	}
	var families []family
	for variant, own := range byVariant {
		i := slices.IndexFunc(families, func(f family) bool { return !meet(f.wanted, own.others) && !meet(f.others, own.wanted) })
		if own.wanted == nil {
			continue
		} else if i < 0 {
			i, families = len(families), append(families, family{})
		}
		f := families[i]
		families[i] = family{append(f.variants, variant), append(f.wanted, own.wanted...), append(f.others, own.others...)}
	}
	var terms []string
	for _, f := range families {
		var rest []int
		for variant := range byVariant {
			if !slices.Contains(f.variants, variant) {
				rest = append(rest, variant)
			}
		}
		factors := slices.DeleteFunc([]string{oneOf("KG_VARIANT", f.variants, rest), oneOf("KG_PLAN", f.wanted, f.others)}, func(s string) bool { return s == "" })
		terms = append(terms, joinTests(factors, " && ", " || "))
	}
	return joinTests(terms, " || ", " && ")
}

func meet(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// oneOf tests a macro that has no values but those wanted and some others. It is empty if it has no others.
func oneOf(macro string, wanted, others []int) string {
	wanted, others = slices.Compact(slices.Sorted(slices.Values(wanted))), slices.Compact(slices.Sorted(slices.Values(others)))
	if len(others) == 0 {
		return ""
	} else if len(others) == 1 && len(wanted) > 1 {
		return fmt.Sprintf("%s != %d", macro, others[0])
	}
	var runs []string
	for len(wanted) > 0 {
		below, _ := slices.BinarySearch(others, wanted[0])
		length := len(wanted)
		if below < len(others) {
			length, _ = slices.BinarySearch(wanted, others[below])
		}
		switch first, last := wanted[0], wanted[length-1]; {
		case length == 1:
			runs = append(runs, fmt.Sprintf("%s == %d", macro, first))
		case below == 0:
			runs = append(runs, fmt.Sprintf("%s <= %d", macro, last))
		case below == len(others):
			runs = append(runs, fmt.Sprintf("%s >= %d", macro, first))
		default:
			runs = append(runs, fmt.Sprintf("%s >= %d && %[1]s <= %[3]d", macro, first, last))
		}
		wanted = wanted[length:]
	}
	return joinTests(runs, " || ", " && ")
}

// joinTests brackets those of several tests that have another operator.
func joinTests(tests []string, operator, other string) string {
	for i, test := range tests {
		if len(tests) > 1 && strings.Contains(test, other) {
			tests[i] = "(" + test + ")"
		}
	}
	return strings.Join(tests, operator)
}
