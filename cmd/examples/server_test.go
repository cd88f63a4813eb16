package examples

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/kerngen/kerngen/cmd/examples/server/service"
	"github.com/kerngen/kerngen/gen/gpu"
)

// askForEdges posts a picture whose size depends on the client, and checks the answer.
func askForEdges(ctx context.Context, client *http.Client, url string, number int) error {
	picture := image.NewRGBA(image.Rect(0, 0, 1+number*5, 100-number))
	for i, v := range noise(uint64(number), len(picture.Pix)) {
		picture.Pix[i] = max(uint8(v*255), uint8(i%4/3*255)) // opaque
	}
	var body bytes.Buffer
	if err := png.Encode(&body, picture); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, &body)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	got, err := png.Decode(response.Body)
	if err != nil {
		return fmt.Errorf("%s: %w", response.Status, err)
	} else if !slices.Equal(got.(*image.Gray).Pix, plainEdges(picture)) {
		return fmt.Errorf("the edges of a picture of %v are wrong", picture.Rect.Size())
	}
	return nil
}

func TestServer(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		s, err := service.New(t.Context(), dev)
		must(t, err)
		prepared := dev.Stats()
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		serving, shutDown := context.WithCancel(t.Context())
		served := make(chan error)
		go func() { served <- s.Serve(serving, listener) }()
		url, client := "http://"+listener.Addr().String()+"/edges", &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

		var clients sync.WaitGroup
		for number := range 64 {
			clients.Go(func() {
				if number%4 == 0 { // it first gives up on a request that is on its way
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					sent := func(httptrace.WroteRequestInfo) { time.AfterFunc(time.Duration(number)*100*time.Microsecond, cancel) }
					if err := askForEdges(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: sent}), client, url, number); err != nil && ctx.Err() == nil {
						t.Error(err)
					}
				}
				if err := askForEdges(t.Context(), client, url, number); err != nil {
					t.Error(err)
				}
			})
		}
		clients.Wait()
		response, err := client.Post(url, "image/png", bytes.NewReader([]byte("GIF89a..")))
		if must(t, err); response.StatusCode != http.StatusBadRequest {
			t.Errorf("another format gave %s", response.Status)
		}
		must(t, response.Body.Close())

		shutDown()
		must(t, <-served)
		if stats := dev.Stats(); stats.Compiles+stats.CacheHits != prepared.Compiles+prepared.CacheHits || stats.InUse > prepared.InUse || stats.Launches < 64*5 {
			t.Errorf("got %+v, after %+v", stats, prepared)
		}
	})
}
