package wire

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"holdfast/internal/record"
)

// embeddingsReader reads the model and count of any provider's embeddings, and leaves the vectors alone.
type embeddingsReader struct{ gathered }

func (r *embeddingsReader) whole(body []byte) error {
	var whole struct {
		Model  string       `json:"model"`
		Usage  *openAIUsage `json:"usage"`
		Ollama int          `json:"prompt_eval_count"`
		Gemini struct {
			Tokens int `json:"promptTokenCount"`
		} `json:"usageMetadata"`
	}
	if err := record.Unmarshal(body, &whole); err != nil {
		return err
	}
	r.Model, r.Usage, r.ended = whole.Model, whole.Usage.counted(), true
	if tokens := whole.Ollama + whole.Gemini.Tokens; tokens > 0 {
		r.Usage = &record.Usage{Input: tokens}
	}
	return nil
}

func (r *embeddingsReader) event(string, []byte) {}

func listEmbedBody(name string, texts []string) object { return object{"model": name, "input": texts} }

// Embeddings returns a call's vectors, in the order of its texts.
func Embeddings(call record.Call) ([][]float64, error) {
	var reply struct {
		Data []struct {
			Index     *int         `json:"index"`
			Embedding record.Value `json:"embedding"`
		} `json:"data"`
		Embeddings []record.Value `json:"embeddings"`
	}
	if err := record.Unmarshal([]byte(call.Response), &reply); err != nil {
		return nil, fmt.Errorf("the reply is not a list of embeddings: %w", err)
	}
	encoded := slices.Concat(reply.Embeddings, make([]record.Value, len(reply.Data)))
	for i, item := range reply.Data {
		if item.Index != nil && *item.Index >= 0 && *item.Index < len(encoded) {
			i = *item.Index
		}
		encoded[i] = item.Embedding
	}
	if len(encoded) == 0 {
		return nil, errors.New("the reply holds no embeddings")
	}
	vectors := make([][]float64, len(encoded))
	for i, value := range encoded {
		var err error
		if vectors[i], err = vector(value); err != nil || len(vectors[i]) == 0 {
			return nil, fmt.Errorf("embedding %d of the reply is not a list of numbers", i+1)
		}
	}
	return vectors, nil
}

// vector reads a list of numbers, Gemini's {values}, or base64 of little-endian float32.
func vector(value record.Value) ([]float64, error) {
	var wrapped struct {
		Values []float64 `json:"values"`
	}
	var err error
	switch {
	case value.IsObject():
		err = value.Decode(&wrapped)
	case value.IsString():
		var packed []byte
		for packed, err = base64.StdEncoding.DecodeString(value.Text()); len(packed) >= 4; packed = packed[4:] {
			wrapped.Values = append(wrapped.Values, float64(math.Float32frombits(binary.LittleEndian.Uint32(packed))))
		}
	default:
		err = value.Decode(&wrapped.Values)
	}
	return wrapped.Values, err
}
