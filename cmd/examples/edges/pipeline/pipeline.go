// Package pipeline finds the edges in a picture.
package pipeline

import (
	"cmp"
	"image"
	"image/draw"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// Edges makes a picture grey, blurs it, takes its slope and equalises that.
func Edges(q gpu.Queue, picture image.Image) (*image.Gray, error) {
	cols, rows := picture.Bounds().Dx(), picture.Bounds().Dy()
	packed := image.NewRGBA(image.Rect(0, 0, cols, rows))
	draw.Draw(packed, packed.Rect, picture, picture.Bounds().Min, draw.Src)

	rgba, err1 := gpu.Upload(q, packed.Pix)
	grey, err2 := gpu.Alloc[uint8](q, rows*cols)
	slope, err3 := gpu.Alloc[uint8](q, rows*cols)
	counts, err4 := gpu.Alloc[uint32](q, 256)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	edges := image.NewGray(packed.Rect)
	return edges, cmp.Or(
		Blur(q, rows, cols, rgba, grey),
		Sobel(q, rows, cols, grey, slope),
		CountLevels(q, slope, counts),
		RunUp(q, counts),
		Equalise(q, counts, slope),
		slope.Read(edges.Pix),
	)
}
