package recipe

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// CheckTest holds what a kernel has under test against its arguments.
func CheckTest(k *plan.Kernel) (errs diag.List) {
	for _, wanted := range k.Test.Ranges {
		checkRange(k, wanted, &errs)
	}
	for _, c := range k.Test.Compare {
		findArg(k, c.Name, "an argument that the kernel writes", spec.Arg.Writes, &errs)
	}
	if len(errs) == 0 {
		_, errs = examplesOf(k, "")
	}
	return errs
}

// findArg finds an argument that has a quality, or reports that there is none.
func findArg(k *plan.Kernel, name spec.Word, quality string, has func(spec.Arg) bool, errs *diag.List) *spec.Arg {
	var names []string
	for i, arg := range k.Args {
		if has(arg) && arg.Name.Text == name.Text {
			return &k.Args[i]
		} else if has(arg) {
			names = append(names, arg.Name.Text)
		}
	}
	errs.Addf(name.Pos, "%s is not %s%s", name.Text, quality, diag.NearMiss(name.Text, names))
	return nil
}

func checkRange(k *plan.Kernel, wanted spec.Range, errs *diag.List) {
	arg := findArg(k, spec.Word{Text: wanted.Argument(), Pos: wanted.Name.Pos}, "an argument that the kernel reads", spec.Arg.Reads, errs)
	for i := 0; arg != nil && i < len(k.Variants); i++ {
		stored, known := k.Variants[i].Stored(*arg), false
		var fields []string
		for _, c := range stored.Columns() {
			name := arg.Name.Text + c.Path
			fields, known = append(fields, name), known || strings.HasPrefix(name+".", wanted.Name.Text+".")
			if applies := k.Test.Range(name); applies != nil && *applies == wanted && (c.Type != ir.Bool || stored.IsScalar()) {
				checkBounds(k, wanted, name, c.Type, errs)
			}
		}
		if !known {
			errs.Addf(wanted.Name.Pos, "%s is no field%s", wanted.Name.Text, diag.NearMiss(wanted.Name.Text, fields))
		}
	}
}

func checkBounds(k *plan.Kernel, wanted spec.Range, name string, t *ir.Type, errs *diag.List) {
	if wanted.Index.Text == "" {
		for _, bound := range []spec.Word{wanted.Min, wanted.Max} {
			if _, err := values.Parse(t, bound.Text); err != nil {
				errs.Addf(bound.Pos, "%s holds %s, and %s is not one", name, t.Name, bound.Text)
			}
		}
		return
	}
	findArg(k, wanted.Index, "a buffer argument", func(a spec.Arg) bool { return a.Mode != spec.Scalar }, errs)
	if !t.IsInteger() {
		errs.Addf(wanted.Name.Pos, "%s holds %s, so it cannot hold indexes", name, t.Name)
	}
}

// Examples lists a kernel's worked examples for one type, or for all if that is empty.
// The kernel must have passed CheckTest.
func Examples(k *plan.Kernel, only string) []sample.Case {
	cases, _ := examplesOf(k, only)
	return cases
}

func examplesOf(k *plan.Kernel, only string) (cases []sample.Case, errs diag.List) {
	for _, example := range k.Test.Examples {
		types := k.Types
		if t := example.Type; t.Text != "" && !slices.Contains(k.Types, t.Text) {
			errs.Addf(t.Pos, "the kernel's T cannot be %s%s", t.Text, diag.NearMiss(t.Text, k.Types))
			continue
		} else if t.Text != "" || types == nil {
			types = []string{t.Text}
		}
		for _, t := range types {
			if only != "" && t != only {
				continue
			}
			before := len(errs)
			cases = append(cases, exampleCase(k, example, t, &errs))
			if len(errs) > before {
				break // the other types would mostly repeat it
			}
		}
	}
	return cases, errs
}

func exampleCase(k *plan.Kernel, example spec.Example, elementType string, errs *diag.List) sample.Case {
	in, _ := newInputs(k, elementType, Scale{}) // the type is one of the kernel's
	before, texts, wants := len(*errs), map[string]string{}, map[string]string{}
	for _, given := range example.In {
		texts[given.Name.Text] = given.Values.Text
		if isNPY(given.Values.Text) {
			errs.Addf(given.Values.Pos, "an example lists its values, as in [1, 2, 3]")
		} else if err := in.read(given.Name.Text, given.Values.Text); err != nil {
			errs.Addf(given.Name.Pos, "%s: %v", given.Name.Text, err)
		}
	}
	for _, given := range example.Out {
		if arg := findArg(k, given.Name, "an argument that the kernel writes", spec.Arg.Writes, errs); arg != nil {
			wants[arg.Name.Text] = given.Values.Text
			if err := in.expect(*arg, given.Values.Text); err != nil {
				errs.Addf(given.Name.Pos, "%s: %v", given.Name.Text, err)
			}
		}
	}
	if len(*errs) > before {
		return sample.Case{}
	}
	c, err := in.exampleRecipe(texts, wants)
	if err != nil {
		errs.Addf(example.Pos, "%v", err)
	}
	c.Name = sample.ExampleName(elementType, example.Pos.Line)
	c.Site = 1 + len(k.Sites) + len(k.Places) + slices.IndexFunc(k.Test.Examples, func(e spec.Example) bool { return e.Pos == example.Pos })
	return c
}

// InProse names an example in a message, as in "the example at line 12".
func InProse(example sample.Case) string {
	return "the " + strings.ReplaceAll(path.Base(example.Name), "_", " ")
}

// expect takes an output's length from what an example wants of it.
func (in *Inputs) expect(arg spec.Arg, text string) error {
	if in.absent[arg.Name.Text] || isNil(text) {
		return errors.New("an argument that is nil goes under in, and not under out")
	}
	want, err := values.Parse(in.Variant.Stored(arg), text)
	if first, given := in.given[arg.Name.Text]; !given {
		in.given[arg.Name.Text] = values.Zeros(want.Type, want.Len())
	} else if err == nil && first.Len() != want.Len() {
		return fmt.Errorf("it has %d values under out, and %d under in", want.Len(), first.Len())
	}
	return err
}

// exampleRecipe takes the lists under in and out by name. Nothing that the kernel reads may be made up.
func (in *Inputs) exampleRecipe(texts, wants map[string]string) (sample.Case, error) {
	k := in.Kernel
	for _, size := range k.OpenSizes() {
		if n, given := in.integers[size.Name.Text]; !given || !size.Allows(n) {
			return sample.Case{}, fmt.Errorf("the example needs one of the values of %s under in", size.Name.Text)
		}
	}
	if err := in.settle(0); err != nil {
		return sample.Case{}, err
	}
	c, err := in.recipe(math.MaxInt32)
	if err != nil {
		return c, err
	}
	for slot, arg := range k.Args {
		name, input := arg.Name.Text, &c.Inputs[len(k.OpenSizes())+slot]
		shape, _ := in.shapeOf(arg) // the recipe has worked it out
		array, sized := in.given[name]
		text, given := texts[name]
		switch atLeast := k.Source != nil; {
		case input.Nil:
		case !given && input.Values == "" && arg.Reads() && !arg.Contended():
			return c, fmt.Errorf("the example needs %s under in", name)
		case sized && !isTable(arg) && !arg.Ragged && (array.Len() < product(shape) || !atLeast && array.Len() > product(shape)):
			return c, fmt.Errorf("the length of %s in the example is %d, want %d", name, array.Len(), product(shape))
		case given:
			*input = sample.Input{Values: text}
		}
		input.Bounds, input.Want = "", wants[name]
	}
	return c, nil
}
