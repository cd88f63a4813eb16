package render

// A windowView is a stencil's window argument, with its extents as C operands.
type windowView struct {
	*argView
	Planes, Rows, Cols string
	Pixel              string // the elements of one item
}

// TimesPixel follows a count of items, to make it one of elements.
func (w windowView) TimesPixel() string { return times(w.Pixel) }

// Windows lists the window arguments.
func (k kernelView) Windows() (views []windowView) {
	for _, w := range k.v.Windows(nil) {
		views = append(views, windowView{k.Arg(w.Slot), k.Int(w.Extents[0]), k.Int(w.Extents[1]), k.Int(w.Extents[2]), k.Int(w.Pixel)})
	}
	return views
}
