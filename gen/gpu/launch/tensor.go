package launch

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// alignedBuffers is $aligned.
func alignedBuffers(params []Arg) (mask int64) {
	for i, a := range params[:min(len(params), 62)] {
		if a.view == nil {
			continue
		}
		if at := a.view.Pointer(); (int64(at.Bits)+at.Offset)%16 == 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// needsWGMMA reports whether a plan has tensor maps, or a condition that opens by asking for wgmma.
func (p *plan) needsWGMMA() bool {
	return strings.HasPrefix(p.when.text, "$tensorCores >= 2") || slices.ContainsFunc(p.passes, func(each pass) bool { return each.maps != nil })
}

// A tensorMap is one of a pass's Maps, worked out but for its address.
type tensorMap struct {
	source int64
	driver.TensorMap
}

func (l *launcher) resolveMaps(p *pass) (maps []tensorMap) {
	for _, m := range p.maps {
		sizes := driver.TensorMap{RowBytes: l.eval(m[1]), Rows: l.eval(m[2]), Planes: l.eval(m[3]), Pitch: l.eval(m[4]), TF32: l.eval(m[5]) != 0}
		maps = append(maps, tensorMap{l.eval(m[0]), sizes})
	}
	return maps
}

func placeMaps(maps []tensorMap, params []Arg, scratch driver.Arg) (placed []driver.TensorMap) {
	for _, m := range maps {
		if m.Start = advanced(scratch, -1-m.source); m.source >= 0 {
			m.Start = params[m.source].view.Pointer()
		}
		placed = append(placed, m.TensorMap)
	}
	return placed
}
