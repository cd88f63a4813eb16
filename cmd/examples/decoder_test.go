package examples

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/cmd/examples/decoder/tokenizer"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestDecoder(t *testing.T) {
	plain, file := newPlainLlama(t)
	weights, err := model.ReadCheckpoint("m.bin", bytes.NewReader(file), int64(len(file)))
	must(t, err)
	const prompt, room = 5, 70
	tokens := []int32{1, 299, 7, 0, 7}
	var want [][]float64
	for i := range room {
		if want = append(want, plain.step(int(tokens[i]))); i >= prompt-1 {
			tokens = append(tokens, int32(slices.Index(want[i], slices.Max(want[i]))))
		}
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		// The weights are exact in each format, so the narrow ones differ only by their activations' rounding.
		for format, tolerance := range map[string]float64{"float32": 1e-4, "bfloat16": 0.15, "int4": 0.15} {
			if format != "float32" && dev.Info().Kind == "CPU" && dev.Info().ID != "go" {
				continue // it is slow to compile, and the library's tests have its products
			}
			decoder, err := model.New(dev, weights, model.Options{Format: format, Room: room})
			must(t, err)
			_, err = decoder.Read(300)
			refused(t, err, "tokens are from 0 to 299")
			for from, end := 0, prompt; end <= room; from, end = end, end+1 {
				next, err := decoder.Read(tokens[from:end]...)
				must(t, err)
				logits, err := decoder.Logits()
				must(t, err)
				near(t, fmt.Sprint(format, " logits after ", end), logits, want[end-1], tolerance)
				if logits[next] != slices.Max(logits) || format == "float32" && next != tokens[end] {
					t.Fatalf("%s: after %d tokens comes %d, want %d", format, end, next, tokens[end])
				}
			}
			_, err = decoder.Read(0)
			refused(t, err, "room for 70")
		}
	})
}

// At a temperature of 2 the chances are 0.1, 0.5, 0, 0.15 and 0.25. Three of them reach 0.8.
func TestDecoderSamples(t *testing.T) {
	const draws = 2000
	var logits []float32
	for _, chance := range []float64{0.1, 0.5, 0, 0.15, 0.25} {
		logits = append(logits, float32(2*math.Log(chance)+40))
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		ranked, chances, positions := upload(t, dev, make([]int32, 5)...), upload(t, dev, make([]float32, 5)...), make([]int32, draws)
		must(t, model.Rank(dev, 5, 2, upload(t, dev, logits...), ranked, chances))
		ordered, err := chances.Download()
		must(t, err)
		for i := range positions {
			positions[i] = int32(i)
		}
		for topP, want := range map[float32][]float64{1: {0.1, 0.5, 0, 0.15, 0.25}, 0.8: {0, 0.5 / 0.9, 0, 0.15 / 0.9, 0.25 / 0.9}, 0: {0, 1, 0, 0, 0}} {
			next := upload(t, dev, positions...)
			must(t, model.Sample(dev, 5, 7, topP, upload(t, dev, positions...), ranked, upload(t, dev, slices.Repeat(ordered, draws)...), next))
			drawn, err := next.Download()
			must(t, err)
			shares := make([]float32, 5)
			for _, token := range drawn {
				if shares[token] += 1.0 / draws; want[token] == 0 {
					t.Fatalf("top-p %v draws token %d", topP, token)
				}
			}
			near(t, fmt.Sprint("shares at top-p ", topP), shares, want, 0.04)
		}
	})
}

func TestDecoderRefusals(t *testing.T) {
	_, file := newPlainLlama(t)
	with := func(word int, value uint32) []byte {
		changed := bytes.Clone(file)
		binary.LittleEndian.PutUint32(changed[4*word:], value)
		return changed
	}
	dev, err := gpu.Open("go")
	must(t, err)
	defer func() { must(t, dev.Close()) }()
	load := func(file []byte, o model.Options) error {
		weights, err := model.ReadCheckpoint("m.bin", bytes.NewReader(file), int64(len(file)))
		if err == nil {
			_, err = model.New(dev, weights, o)
		}
		return err
	}
	for want, file := range map[string][]byte{
		"m.bin: 27 bytes are too few":                   file[:27],
		fmt.Sprint("calls for ", len(file)):             file[:len(file)-1],
		fmt.Sprint("m.bin has ", len(file)+4, " bytes"): append(bytes.Clone(file), 0, 0, 0, 0),
		"must be from 1 to 1048576":                     with(0, 0x616b3432),
		"3 heads cannot each have an even share":        with(3, 3),
		"3 key-value heads do not divide 4":             with(4, 3),
		"is all zeros":                                  append(bytes.Clone(file[:len(file)/2]), make([]byte, len(file)-len(file)/2)...),
		"at byte 40, a weight of the embedding":         with(10, math.Float32bits(float32(math.NaN()))),
	} {
		refused(t, load(file, model.Options{Format: "float32", Room: 1}), want)
	}
	for want, o := range map[string]model.Options{
		`not "int3"`:               {Format: "int3", Room: 1},
		"from 1 to 80 tokens":      {Room: 81},
		"temperature must be 0":    {Room: 1, Sampling: model.Sampling{Temperature: -1}},
		"top-p must be from 0 to ": {Room: 1, Sampling: model.Sampling{TopP: 90}},
	} {
		refused(t, load(file, o), want)
	}
	huge := append(bytes.Clone(file[:28]), bytes.Repeat([]byte{0x7e}, len(file)-28)...)
	for _, sampling := range []model.Sampling{{}, {Temperature: 1, TopP: 1}} {
		weights, err := model.ReadCheckpoint("m.bin", bytes.NewReader(huge), int64(len(huge)))
		must(t, err)
		decoder, err := model.New(dev, weights, model.Options{Format: "float32", Room: 1, Sampling: sampling})
		must(t, err)
		_, err = decoder.Read(1)
		refused(t, err, "scores have overflowed")
		refused(t, dev.Sync(), "scores have overflowed")
	}
}

func TestTokenizer(t *testing.T) {
	pieces := []string{"<unk>", "<s>", "</s>"}
	for b := range 256 {
		pieces = append(pieces, fmt.Sprintf("<0x%02X>", b))
	}
	pieces = append(pieces, "bc", "ab", " a", " abc", " ", "a", "b", "c", "é") // 259 on, with falling scores
	file := binary.LittleEndian.AppendUint32(nil, 6)
	for i, piece := range pieces {
		file = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(file, math.Float32bits(float32(-i))), uint32(len(piece)))
		file = append(file, piece...)
	}
	words, err := tokenizer.Parse("t.bin", file, len(pieces))
	must(t, err)
	for text, want := range map[string][]int32{"": {1}, "abc ab": {1, 262, 263, 260}, "éü\xff": {1, 263, 267, 3 + 0xc3, 3 + 0xbc, 3 + 0xff}} {
		got, err := words.Encode(text, 6)
		must(t, err)
		back := ""
		for i, token := range got[1:] {
			back += words.Decode(got[i], token)
		}
		if !slices.Equal(got, want) || back != text {
			t.Errorf("%q gives %v, and that %q; want %v", text, got, back, want)
		}
	}
	_, err = words.Encode("ccccc", 6)
	refused(t, err, "more than the 6 tokens")
	_, err = tokenizer.Parse("t.bin", file, 512)
	refused(t, err, "t.bin has 268 tokens, and the model 512")
	_, err = tokenizer.Parse("t.bin", file[:len(file)-1], len(pieces))
	refused(t, err, "token 267, at byte")
	_, err = tokenizer.Parse("t.bin", make([]byte, 4+8*512), 512)
	refused(t, err, "t.bin is damaged: token 259")
	long, err := words.Encode(strings.Repeat("abc ", 100_000), 1<<20)
	if must(t, err); len(long) != 100_002 || long[50_000] != 262 {
		t.Errorf("a long text gives %d tokens", len(long))
	}
}
