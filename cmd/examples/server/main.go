// Server answers a PNG that is posted to /edges with a PNG of its edges, and GET /stats with the device's figures.
package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/cmd/examples/server/service"
	"github.com/kerngen/kerngen/gen/gpu"
)

var address = pflag.StringP("listen", "l", "localhost:8080", "the address to listen on")

func main() {
	program.Main(func(dev *gpu.Device) error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		dev.SetLogger(slog.Default())
		s, err := service.New(ctx, dev)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return err
		}
		slog.Info("listening", "address", listener.Addr())
		return s.Serve(ctx, listener)
	})
}
