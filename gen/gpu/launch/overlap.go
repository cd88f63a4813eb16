package launch

// checkOverlap checks each written argument against all the others.
func (l *launcher) checkOverlap(args []Arg) error {
	for w := range args {
		written := &l.params[w]
		if written.Form == Scalar || written.Access == Read {
			continue
		}
		if written.Form == Paged && args[w].batch().SelfOverlap {
			return badArgument("pages of %s overlap each other", written.Name)
		}
		for o := range args {
			other := &l.params[o]
			if o == w || other.Form == Scalar {
				continue
			}
			if a, b := args[w].view, args[o].view; a != nil && b != nil && !a.Overlaps(b) {
				continue // the usual case, without a call
			}
			overlap, same := relate(&args[w], &args[o])
			switch {
			case !overlap:
			case written.Form != other.Form || written.Form == Fixed || written.Form == Table ||
				written.Scattered || other.Scattered || other.Access != Read:
				return badArgument("%s overlaps %s, want separate memory", written.Name, other.Name)
			case !same:
				return badArgument("%s overlaps %s, want separate memory or the very same range", written.Name, other.Name)
			}
		}
	}
	return nil
}

// relate reports whether two arguments overlap, and whether only as the very
// same ranges.
func relate(a, b *Arg) (overlap, same bool) {
	switch {
	case a.batch() == nil && b.batch() == nil:
		return a.view.Overlaps(b.view), a.view.Same(b.view)
	case a.batch() == nil:
		return b.batch().Overlaps(a.view), false
	case b.batch() == nil:
		return a.batch().Overlaps(b.view), false
	}
	relation := a.batch().Relation(b.batch())
	return relation.Overlap, !relation.Cross
}
