// Package tokenizer turns text into tokens and back, by a vocabulary in the format of llama2.c.
package tokenizer

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// The tokens that start and end a text. Those of the single bytes follow.
const (
	Start int32 = 1 + iota
	End
	firstByte
)

// A Tokenizer has a piece of text, and a score, for each token.
type Tokenizer struct {
	pieces  []string
	scores  []float64
	tokens  map[string]int32
	longest int
}

// Parse reads the vocabulary of a model that has so many tokens.
func Parse(name string, data []byte, count int) (*Tokenizer, error) {
	t := &Tokenizer{tokens: map[string]int32{}}
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }
	for at := 4; at < len(data); {
		if len(data)-at < 8 || int(word(at+4)) > len(data)-at-8 || word(at+4) > word(0) {
			return nil, fmt.Errorf("%s is not a llama2.c tokenizer, or is damaged: token %d, at byte %d, is cut off or too long", name, len(t.pieces), at)
		}
		piece, token := string(data[at+8:][:word(at+4)]), int32(len(t.pieces))
		score := float64(math.Float32frombits(word(at)))
		switch isWord := token >= firstByte+256; {
		case isWord && (piece == "" || math.IsNaN(score)):
			return nil, fmt.Errorf("%s is damaged: token %d, at byte %d, is %q with the score %v", name, token, at, piece, score)
		case isWord:
			t.tokens[piece] = token
		case token >= firstByte:
			piece = string([]byte{byte(token - firstByte)})
		}
		t.pieces, t.scores = append(t.pieces, piece), append(t.scores, score)
		t.longest, at = max(t.longest, len(piece)), at+8+int(word(at+4))
	}
	if len(t.pieces) != count || count < int(firstByte)+256 {
		return nil, fmt.Errorf("%s has %d tokens, and the model %d; both need the same number, with one for each byte", name, len(t.pieces), count)
	}
	return t, nil
}

// Encode starts with a token for each character, or else for its bytes, and then joins
// the pair with the best score until none is left. It refuses more than limit tokens.
func (t *Tokenizer) Encode(text string, limit int) ([]int32, error) {
	tooLong := fmt.Errorf("the prompt has more than the %d tokens that the model can read", limit)
	if len(text) > limit*t.longest {
		return nil, tooLong
	}
	var tokens []int32
	if text != "" {
		text = " " + text
	}
	for _, character := range strings.Split(text, "") {
		if token, known := t.tokens[character]; known {
			tokens = append(tokens, token)
			continue
		}
		for _, b := range []byte(character) {
			tokens = append(tokens, firstByte+int32(b))
		}
	}
	tokens = t.join(tokens)
	if len(tokens) >= limit {
		return nil, tooLong
	}
	return append([]int32{Start}, tokens...), nil
}

// Decode returns the text of a token that follows another.
func (t *Tokenizer) Decode(previous, token int32) string {
	switch {
	case token < firstByte:
		return ""
	case previous == Start:
		return strings.TrimPrefix(t.pieces[token], " ")
	}
	return t.pieces[token]
}
