// Package program is how each example starts and ends.
package program

import (
	"errors"
	"log"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen/gpu"
)

// Main reads the flags, opens the device and calls run. It exits if any fails.
func Main(run func(dev *gpu.Device) error) {
	log.SetFlags(0)
	name := pflag.StringP("device", "d", "", "cuda, opencl or go; by default, the best there is")
	pflag.Parse()
	if pflag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; see --help", pflag.Arg(0))
	}
	dev, err := gpu.Open(*name)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("device: %s (%s)", dev.Info().ID, dev.Info().Name)
	if err := errors.Join(run(dev), dev.Close()); err != nil {
		log.Fatal(err)
	}
}
