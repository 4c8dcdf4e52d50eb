package judge

import (
	"context"
	"errors"
	"math"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// Similarity is the cosine between the embeddings of two texts. The calls are returned even with an error.
func (l *Line) Similarity(ctx context.Context, model wire.Model, a, b string) (similarity float64, calls []record.Call, err error) {
	body, err := model.EmbedBody([]string{a, b})
	if err != nil {
		return 0, nil, err
	}
	calls, err = l.exchange(ctx, request{
		model: model, endpoint: wire.Embed, body: body,
		accept: func(call *record.Call) error {
			vectors, err := wire.Embeddings(*call)
			if err == nil {
				similarity, err = cosine(vectors)
			}
			return err
		},
		again: func(*record.Call, error) record.Value { return body },
	})
	return similarity, calls, err
}

func cosine(vectors [][]float64) (float64, error) {
	if len(vectors) != 2 || len(vectors[0]) != len(vectors[1]) {
		return 0, errors.New("it does not hold two embeddings of one length")
	}
	var product, squareA, squareB float64
	for i, a := range vectors[0] {
		b := vectors[1][i]
		product, squareA, squareB = product+a*b, squareA+a*a, squareB+b*b
	}
	similarity := product / math.Sqrt(squareA*squareB)
	if math.IsNaN(similarity) {
		return 0, errors.New("an embedding is all zeros")
	}
	// Rounded, so that a verdict at the threshold is the same on every processor.
	return math.Round(similarity*1e9) / 1e9, nil
}
