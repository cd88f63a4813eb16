package twin

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// RoundsVariable holds the launch.Rounds of a twin that finds races.
const RoundsVariable = "roundsTmp"

// A watcher prints the accesses of rounds to what they share as calls that note them.
type watcher struct {
	site    func(line int) int
	line    int                // of the statement that is being printed
	watched map[*ir.Var]string // in a loop over threads, the variable that watches each that its rounds share
	count   int
}

// FindRaces makes the code report those between rounds, given the site of each line in them.
func (p *Printer) FindRaces(site func(line int) int) { p.watcher.site = site }

// watch comes before a loop over threads, and lasts until watched is dropped.
func (p *Printer) watch(loop *ir.Loop) {
	p.watcher.watched = map[*ir.Var]string{}
	for _, v := range loop.Rounds.Shared {
		start := p.names.Of(v)
		if v.Memory {
			start += "[0]"
		}
		p.watcher.count++
		name := fmt.Sprintf("watched%dTmp", p.watcher.count)
		p.line("%s := launch.Watch(%s, %d, %q, &%s, %d)", name, RoundsVariable, p.watcher.count, v.Name, start, grain(v.Of))
		p.watcher.watched[v] = name
	}
}

// grain is the size of a type's smallest scalar.
func grain(t *ir.Type) int64 {
	if t.IsScalar() {
		return t.Bytes
	} else if t.Kind == ir.Array {
		return grain(t.Elem)
	}
	least := ir.Uint64.Bytes
	for _, field := range t.Fields {
		least = min(least, grain(field.Type))
	}
	return least
}

// watching prints a place as a call of launch.Reading or Writing, if rounds share it.
func (p *Printer) watching(verb string, place ir.Expr) (text string, ok bool) {
	name := p.watcher.watched[ir.Root(place)]
	if name == "" {
		return "", false
	}
	return fmt.Sprintf("(*launch.%s(%s, &%s, %d))", verb, name, p.unwatched(place), p.watcher.site(p.watcher.line)), true
}

func (p *Printer) unwatched(place ir.Expr) string {
	switch place := place.(type) {
	case *ir.Index:
		return p.unwatched(place.X) + "[" + p.expr(place.At) + "]"
	case *ir.Select:
		return p.unwatched(place.X) + "." + place.X.Type().Fields[place.Field].Name
	case *ir.Element:
		return p.element(place)
	}
	return p.names.Of(place)
}
