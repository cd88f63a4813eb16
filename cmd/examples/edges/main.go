// Edges writes a PNG of the edges in another.
package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/edges/pipeline"
	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	in  = pflag.StringP("in", "i", "", "the PNG to read; by default, a scene is drawn and saved as scene.png")
	out = pflag.StringP("out", "o", "edges.png", "the PNG to write")
)

func main() {
	program.Main(func(dev *gpu.Device) error {
		picture, err := load(*in)
		if err != nil {
			return err
		}
		edges, err := pipeline.Edges(context.Background(), dev, picture)
		if err != nil {
			return err
		}
		return save(*out, edges)
	})
}

func load(path string) (image.Image, error) {
	if path == "" {
		picture := scene()
		return picture, save("scene.png", picture)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

func save(path string, picture image.Image) error {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return err
	}
	fmt.Println("writing", path)
	return os.WriteFile(path, data.Bytes(), 0o666)
}
