package spec

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// IsRagged reports whether an argument tells where each row starts.
func (k *Kernel) IsRagged() bool {
	return slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.Offsets })
}

// bindOffsets finds the arguments whose extent names offsets.
func (r *reader) bindOffsets(k *Kernel) {
	for i := range k.Args {
		arg := &k.Args[i]
		for axis, dim := range arg.Dims {
			for _, name := range dim.Names() {
				if named := k.Arg(name); named == nil || !named.Offsets {
					continue
				}
				if dim.String() != name || len(arg.Dims) > 1 || !arg.PerItem() {
					r.errs.Addf(arg.Pos, "%s holds offsets, so it can only be the whole extent of a row, as in in [][%[1]s]T", name)
				}
				arg.Ragged, arg.Dims[axis].Formula = true, formula.Number(1)
			}
		}
	}
}
