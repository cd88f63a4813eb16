package launch

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// checkPages checks that all batches agree on each page's item count, which is
// also $items if that has another source. It visits pages only to word an error.
func (l *launcher) checkPages(args []Arg, source int) error {
	l.lead = -1
	for i := range l.params {
		if l.params[i].Form == Paged && (l.lead < 0 || l.lengths[l.lead] == 0) {
			l.lead = i
		}
	}
	lead := args[l.lead].batch()
	unit := int64(lead.Unit) / max(l.lengths[l.lead], 1) // in items
	for i := range l.params {
		if l.params[i].Form != Paged {
			continue
		}
		batch := args[i].batch()
		if batch.Len() != lead.Len() {
			return badArgument("%s has %d pages, want %d (as %s)", l.params[i].Name, batch.Len(), lead.Len(), l.params[l.lead].Name)
		}
		want, fits := product(unit, l.lengths[i])
		agrees := fits && int64(batch.Unit) == want && (i == l.lead || want == 0 || batch.Relation(lead).Proportional)
		if source != fromPages {
			agrees = agrees && batch.Uniform && unit == l.values[atItems]
		}
		if !agrees {
			if err := l.findWrongPage(args, i, source); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *launcher) findWrongPage(args []Arg, i, source int) error {
	batch, length := args[i].batch(), l.lengths[i]
	for page := range batch.Len() {
		name := fmt.Sprintf("page %d of %s", page, l.params[i].Name)
		elements, items, from := int64(batch.Pages[page].Len()), l.values[atItems], source
		if source == fromPages {
			if !divides(length, elements) {
				return badArgument("%s has %d elements, want a multiple of %d", name, elements, length)
			}
			items, from = l.itemsOfPage(args, page), l.lead
		}
		if err := l.checkCount(name, elements, items, length, from); err != nil {
			return err
		}
	}
	return nil
}

func (l *launcher) itemsOfPage(args []Arg, page int) int64 {
	return int64(args[l.lead].batch().Pages[page].Len()) / max(l.lengths[l.lead], 1)
}

// enqueuePages settles a launch for all pages at once. Its plan and its scratch then serve any run of them.
func (l *launcher) enqueuePages(q *core.Queue, args []Arg) (core.Chore, error) {
	for i := range args {
		if l.params[i].Form == Paged {
			if chore := args[i].batch().Locate(); chore != nil {
				return chore, nil
			}
		}
	}
	lead := args[l.lead].batch()
	l.setItems(int64(lead.Total) / max(l.lengths[l.lead], 1))
	l.run.lo, l.run.hi = 0, lead.Len()
	if chore, err := l.settle(args); chore != nil || err != nil {
		return chore, err
	}
	return l.enqueue(q, args)
}

// launchRuns launches each run of pages in which no batch changes its buffer object.
func (l *launcher) launchRuns(q *core.Queue, args []Arg, more *extras) (err error) {
	pages := args[l.lead].batch().Len()
	for lo := 0; err == nil && lo < pages; lo = l.run.hi {
		l.run.lo, l.run.hi = lo, pages
		for i := range args {
			if l.params[i].Form == Paged {
				end, _ := args[i].batch().Run(lo)
				l.run.hi = min(l.run.hi, end)
			}
		}
		if l.run.hi-lo < pages {
			_, err = l.settle(args)
		}
		if err == nil {
			err = l.launchGrids(q, args, more)
		}
	}
	return err
}
