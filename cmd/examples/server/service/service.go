// Package service runs the kernels of the edges example for many HTTP clients.
package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/kerngen/kerngen/cmd/examples/edges/pipeline"
	"github.com/kerngen/kerngen/gen/gpu"
)

const (
	streams   = 8 // and so the most requests whose pictures are decoded or on the device
	maxBytes  = 16 << 20
	maxPixels = 1 << 24
	timeout   = 30 * time.Second
)

// A Service shares one device among requests.
type Service struct {
	dev  *gpu.Device
	idle chan *gpu.Stream
	lost chan error
}

// New compiles all kernels, so that no request has to.
func New(ctx context.Context, dev *gpu.Device) (*Service, error) {
	s := &Service{dev, make(chan *gpu.Stream, streams), make(chan error, 1)}
	for range streams {
		stream, err := dev.NewStream()
		if err != nil {
			return nil, err
		}
		s.idle <- stream
	}
	return s, pipeline.Prepare(ctx, dev)
}

// Serve answers requests until the context ends or the device is lost, and then finishes those that it has.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /edges", s.edges)
	routes.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(s.dev.Stats()) // it fails only if the client has gone
	})
	server := &http.Server{Handler: http.MaxBytesHandler(routes, maxBytes), ReadTimeout: timeout, WriteTimeout: 2 * timeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case err := <-s.lost:
		return errors.Join(err, server.Shutdown(ctx))
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

var errBadPicture = errors.New("bad picture")

func (s *Service) edges(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	switch edges, err := s.find(ctx, r.Body); {
	case err == nil:
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, edges) // it fails only if the client has gone
	case errors.Is(err, errBadPicture):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case ctx.Err() != nil || errors.Is(err, gpu.ErrOutOfMemory):
		http.Error(w, "too busy", http.StatusServiceUnavailable)
	default:
		if slog.Error("no edges", "error", err); errors.Is(err, gpu.ErrDeviceLost) {
			select {
			case s.lost <- err:
			default: // another request has said so
			}
		}
		http.Error(w, "the device has failed", http.StatusInternalServerError)
	}
}

func (s *Service) find(ctx context.Context, body io.Reader) (*image.Gray, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadPicture, err)
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case stream := <-s.idle:
		defer func() { go s.giveBack(stream) }()
		picture, err := decode(data)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errBadPicture, err)
		}
		return pipeline.Edges(ctx, stream, picture)
	}
}

// giveBack keeps the next request from waiting for work that was given up, and from getting its fault.
func (s *Service) giveBack(stream *gpu.Stream) {
	if err := stream.Sync(); errors.Is(err, gpu.ErrFault) {
		slog.Error("a request that was given up has faulted", "error", err)
	}
	s.idle <- stream
}

func decode(data []byte) (image.Image, error) {
	size, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	} else if size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("it has %d by %d pixels, and the limit is %d in all", size.Width, size.Height, maxPixels)
	}
	return png.Decode(bytes.NewReader(data))
}
