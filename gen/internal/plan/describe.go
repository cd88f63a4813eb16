package plan

import (
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/target"
)

// Describe returns what the launcher needs to know, but for sources and twins.
func (k *Kernel) Describe() *launch.Kernel {
	described := &launch.Kernel{Name: k.Name.Text, Spec: k.SpecName, Lines: k.Lines(), Places: k.PlaceNames(), Devices: k.Devices(), Orders: k.orders()}
	described.Panics, described.Prints = k.messages.Panics, k.messages.Prints
	for _, size := range k.OpenSizes() {
		described.Sizes = append(described.Sizes, describeSize(size))
	}
	fixed := k.FixedSizes()
	for _, arg := range k.Args {
		described.Params = append(described.Params, k.describeParam(arg, fixed))
	}
	for _, extent := range k.Shape {
		described.Shape = append(described.Shape, extent.Fold(fixed).String())
	}
	for _, rule := range k.Rules {
		described.Rules = append(described.Rules, rule.describe())
	}
	for _, v := range k.Variants {
		described.Variants = append(described.Variants, v.describe())
	}
	return described
}

func describeSize(size spec.Size) launch.Size {
	described := launch.Size{Name: size.Name.Text, Min: int(size.Min), Max: int(size.Max), Pow2: size.Pow2}
	if size.Max == 0 { // the prebuilt values of a range show in the variants alone
		for _, value := range size.Values {
			described.Values = append(described.Values, int(value))
		}
	}
	return described
}

func (k *Kernel) describeParam(arg spec.Arg, fixed map[string]int64) launch.Param {
	param := launch.Param{Name: arg.Name.Text, Scattered: k.IsScattered(arg), Offsets: arg.Offsets}
	if length := Product(k.OwnDims(arg)).Fold(fixed).String(); length != "1" {
		param.Length = length
	}
	switch {
	case arg.Mode == spec.Scalar:
		return launch.Param{Name: param.Name}
	case arg.Batch:
		param.Form = launch.Paged
	case arg.Ragged:
		param.Form = launch.Flat
	case arg.PerItem() || arg.Mode == spec.Window:
		param.Form = launch.PerItem
	case arg.Slice:
		param.Form = launch.Table
	default:
		param.Form = launch.Fixed
	}
	if arg.Writes() {
		param.Access = launch.Write
		if arg.Reads() || arg.Ragged {
			param.Access = launch.Update
		}
	}
	return param
}

func (v *Variant) describe() launch.Variant {
	described := launch.Variant{Type: v.Type, Faults: v.Faults(), Reserves: v.Twin != nil && Scratches(v.Twin) != nil, Steps: v.steps}
	for _, size := range v.Kernel.OpenSizes() {
		described.Sizes = append(described.Sizes, int(v.Sizes[size.Name.Text]))
	}
	for slot := range v.Kernel.Args {
		if v.HasCarries(slot) {
			described.Carried = append(described.Carried, len(described.Sizes)+slot)
		}
	}
	for _, p := range v.Plans {
		described.Plans = append(described.Plans, p.describe())
	}
	return described
}

func (p *Plan) describe() launch.Plan {
	text := func(f *formula.Formula) string {
		if f == nil {
			return ""
		}
		return f.String()
	}
	equations := func(list []Named) []string {
		var lines []string
		for _, named := range list {
			lines = append(lines, named.Name+" = "+named.Value.String())
		}
		return lines
	}
	described := launch.Plan{Constants: equations(p.Constants), Values: equations(p.Values), Scratch: text(p.Scratch), PageTile: text(p.pageTile)}
	described.Overlaps = p.Overlaps()
	if _, always := p.When.Constant(); !always {
		described.When = p.When.String()
	}
	for _, pass := range p.Passes {
		passed := launch.Pass{Entry: pass.Entry, Block: text(pass.Block), Groups: text(pass.Groups), Shared: text(pass.Shared), Repeats: pass.Repeats, Idles: p.IsAloneOnCPU(target.Devices())}
		for _, m := range pass.Maps {
			tf32 := map[bool]string{false: "0", true: "1"}[m.TF32]
			passed.Maps = append(passed.Maps, [...]string{text(m.Source), text(m.RowBytes), text(m.Rows), text(m.Planes), text(m.Pitch), tf32})
		}
		for _, arg := range pass.Args {
			if arg.Passed {
				passed.Args = append(passed.Args, arg.Value.String())
			}
		}
		described.Passes = append(described.Passes, passed)
	}
	return described
}
