// Command assistant answers a question about Larkspur, a made-up bike-hire scheme, from a small knowledge base.
package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

const (
	instructions = "Answer the question in one short sentence, using only the notes."
	fallback     = "I cannot help with that. Please ask our staff."
)

//go:embed corpus.json
var corpusJSON []byte

type object = map[string]any

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "assistant:", err)
		os.Exit(1)
	}
}

func run() error {
	var corpus []Passage
	if err := json.Unmarshal(corpusJSON, &corpus); err != nil {
		return err
	}
	question, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	answer, sources := fallback, search(corpus, string(question), os.Getenv("SYNONYMS") != "off")
	if len(sources) > 0 {
		if answer, err = compose(string(question), sources); err != nil {
			return err
		}
	}
	return json.NewEncoder(os.Stdout).Encode(object{"answer": answer, "sources": sources})
}

// compose has the model write an answer from the passages.
func compose(question string, sources []Passage) (string, error) {
	prompt := "Notes:\n"
	for _, passage := range sources {
		prompt += passage.Text + "\n"
	}
	body, _ := json.Marshal(object{"model": "smollm2-360m", "temperature": 0.4, "max_tokens": 40, "stop": "\n", "messages": []object{
		{"role": "system", "content": cmp.Or(os.Getenv("INSTRUCTIONS"), instructions)},
		{"role": "user", "content": "Notes:\nStations open at 6am.\n\nQuestion: When can I start?"},
		{"role": "assistant", "content": "Stations open at 6am."},
		{"role": "user", "content": prompt + "\nQuestion: " + question},
	}})
	address := cmp.Or(os.Getenv("OPENAI_BASE_URL"), "http://127.0.0.1:8360/v1") + "/chat/completions"
	request, err := http.NewRequest(http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + os.Getenv("OPENAI_API_KEY")}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if json.NewDecoder(response.Body).Decode(&reply) != nil || len(reply.Choices) == 0 {
		return "", fmt.Errorf("the model's server answered %s", response.Status)
	}
	return reply.Choices[0].Message.Content, nil
}
