package launch

import "fmt"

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

// turnTo sets the values that differ from page to page.
func (l *launcher) turnTo(args []Arg, page int) {
	l.values[atPage] = int64(page)
	l.setItems(l.itemsOfPage(args, page))
}
