package gocode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// A sharedPlan is the plans of some variants that differ only in their formulas.
type sharedPlan struct {
	*launch.Plan // of the first
	outline      string
	formulas     [][]*string // by variant
}

// sharePlans moves the plans of a kernel's variants to the kernel, where each stands once.
func sharePlans(k *launch.Kernel) {
	var shared []*sharedPlan
	for v := range k.Variants {
		next := 0 // keeps the variant's plans in order
		for i := range k.Variants[v].Plans {
			p := &k.Variants[v].Plans[i]
			outline, formulas := takeApart(p)
			if ahead := slices.IndexFunc(shared[next:], func(s *sharedPlan) bool { return s.outline == outline }); ahead >= 0 {
				next += ahead
			} else {
				shared = slices.Insert(shared, next, &sharedPlan{Plan: p, outline: outline})
			}
			s := shared[next]
			s.Variants, s.formulas, next = append(s.Variants, v), append(s.formulas, formulas), next+1
		}
		k.Variants[v].Plans = nil
	}
	for _, s := range shared {
		if s.merge(); len(s.Variants) == len(k.Variants) {
			s.Variants = nil
		}
		k.Plans = append(k.Plans, *s.Plan)
	}
}

var definedName, number = regexp.MustCompile(`^\S+ = `), regexp.MustCompile(`\b\d+\b`)

// takeApart returns the formulas of a plan, and an outline of all else.
func takeApart(p *launch.Plan) (outline string, formulas []*string) {
	add := func(kind string, list []string, texts ...*string) {
		for i := range list {
			texts = append(texts, &list[i])
		}
		outline += "\n" + kind
		for _, text := range texts {
			if outline += " "; *text != "" {
				outline, formulas = outline+definedName.FindString(*text)+"f", append(formulas, text)
			}
		}
	}
	add("constants", p.Constants, &p.When)
	add(fmt.Sprint("values ", p.Overlaps), p.Values, &p.Scratch, &p.PageTile)
	for i, pass := range p.Passes {
		add(pass.Entry, pass.Args, &p.Passes[i].Block, &p.Passes[i].Groups, &p.Passes[i].Shared)
		for j := range pass.Maps {
			add("map", pass.Maps[j][:])
		}
	}
	return outline, formulas
}

// merge rewrites the plan with a list wherever its variants differ.
func (s *sharedPlan) merge() {
	for i, first := range s.formulas[0] {
		name := definedName.FindString(*first)
		var texts []string
		for _, formulas := range s.formulas {
			texts = append(texts, (*formulas[i])[len(name):])
		}
		*first = name + mergeFormulas(texts)
	}
}

// mergeFormulas chooses among single numbers if nothing else differs, and else among whole formulas.
func mergeFormulas(texts []string) string {
	between := number.Split(texts[0], -1)
	numbers := make([][]string, len(between)-1)
	for _, text := range texts {
		if !slices.Equal(number.Split(text, -1), between) {
			return choice(texts)
		}
		for i, n := range number.FindAllString(text, -1) {
			numbers[i] = append(numbers[i], n)
		}
	}
	merged := between[0]
	for i, each := range numbers {
		merged += choice(each) + between[i+1]
	}
	return merged
}

func choice(texts []string) string {
	if !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
		return texts[0]
	}
	return "{" + strings.Join(texts, "; ") + "}"
}
