// Package pipeline finds the edges in a picture.
package pipeline

import (
	"cmp"
	"context"
	"image"
	"image/draw"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// Edges makes a picture grey, blurs it, takes its slope and equalises that.
func Edges(ctx context.Context, q gpu.Queue, picture image.Image) (*image.Gray, error) {
	slope, err := gpu.Alloc[uint8](q, picture.Bounds().Dx()*picture.Bounds().Dy())
	if err != nil {
		return nil, err
	}
	defer slope.Free() //nolint:errcheck // it fails only on a device that is lost, which Wait reports
	if err := enqueue(ctx, q, picture, slope); err != nil {
		return nil, err
	}
	if err := gpu.Wait(ctx, q); err != nil {
		return nil, err
	}
	edges := image.NewGray(image.Rectangle{Max: picture.Bounds().Size()})
	return edges, slope.Read(edges.Pix)
}

// Prepare compiles all that Edges needs for a picture of any size.
func Prepare(ctx context.Context, dev *gpu.Device) error {
	return gpu.Prepare(ctx, dev, func(q gpu.Queue) error {
		_, err := Edges(ctx, q, &image.RGBA{})
		return err
	})
}

func enqueue(ctx context.Context, q gpu.Queue, picture image.Image, slope *gpu.Buffer[uint8]) (err error) {
	cols, rows := picture.Bounds().Dx(), picture.Bounds().Dy()
	pixels, isRGBA := picture.(*image.RGBA)
	if !isRGBA {
		pixels = image.NewRGBA(picture.Bounds())
		draw.Draw(pixels, pixels.Rect, picture, pixels.Rect.Min, draw.Src)
	}
	rgba, err1 := gpu.Alloc[uint8](q, 4*rows*cols)
	grey, err2 := gpu.Alloc[uint8](q, rows*cols)
	counts, err3 := gpu.Alloc[uint32](q, 256)
	defer func() { err = cmp.Or(err, rgba.Free(), grey.Free(), counts.Free()) }()
	if err := cmp.Or(err1, err2, err3, gpu.Wait(ctx, q)); err != nil { // WriteRows would wait for the zeros with no limit
		return err
	}
	return cmp.Or(
		rgba.WriteRows(pixels.Pix, gpu.Rows{Count: rows, Length: 4 * cols, SrcPitch: pixels.Stride}),
		Blur(q, rows, cols, rgba, grey),
		Sobel(q, rows, cols, grey, slope),
		CountLevels(q, slope, counts),
		RunUp(q, counts),
		Equalise(q, counts, slope),
	)
}
