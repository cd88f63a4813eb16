package render

// A windowView is a stencil's window argument, with its extents as C operands.
type windowView struct {
	*argView
	Planes, Rows, Cols string
	Pixel              string // the elements of one item
}

// Windows lists the window arguments.
func (k *kernelView) Windows() (views []windowView) {
	for _, w := range k.v.Windows() {
		views = append(views, windowView{k.Arg(w.Slot), k.Int(w.Extents[0]), k.Int(w.Extents[1]), k.Int(w.Extents[2]), k.Int(w.Pixel)})
	}
	return views
}
