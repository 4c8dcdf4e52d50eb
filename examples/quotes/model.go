package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

const (
	modelName = "smollm2-360m"
	maxTokens = 30
)

// Model is a client for any server that speaks OpenAI's Chat Completions.
type Model struct {
	baseURL, key string
}

type object = map[string]any

func newModel() *Model {
	return &Model{
		baseURL: strings.TrimSuffix(cmp.Or(os.Getenv("OPENAI_BASE_URL"), "http://127.0.0.1:8360/v1"), "/"),
		key:     os.Getenv("OPENAI_API_KEY"),
	}
}

func chatRequest(prompt Prompt, input string) object {
	messages := []object{{"role": "system", "content": prompt.Instructions}}
	for _, example := range prompt.Examples {
		messages = append(messages, object{"role": "user", "content": example[0]}, object{"role": "assistant", "content": example[1]})
	}
	messages = append(messages, object{"role": "user", "content": input})
	return object{"model": modelName, "messages": messages, "temperature": 0, "max_tokens": maxTokens}
}

// Ask returns the model's reply to one input.
func (m *Model) Ask(ctx context.Context, prompt Prompt, input string) (string, error) {
	encoded, err := json.Marshal(chatRequest(prompt, input))
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.baseURL+"/chat/completions", bytes.NewReader(encoded))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+m.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return "", err
	}
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if json.Unmarshal(content, &reply) != nil || len(reply.Choices) == 0 {
		return "", fmt.Errorf("the model's server answered %s: %.200s", response.Status, content)
	}
	return strings.TrimSpace(reply.Choices[0].Message.Content), nil
}
