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
	"slices"
	"strings"
)

const (
	modelName = "smollm2-360m"
	maxTokens = 40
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

// Write returns the model's reply as text.
func (m *Model) Write(ctx context.Context, prompt Prompt, input string) (string, error) {
	return m.complete(ctx, chatRequest(prompt, input))
}

// Choose makes the model pick one of the choices.
func (m *Model) Choose(ctx context.Context, prompt Prompt, input string, choices ...string) (string, error) {
	schema := object{
		"type": "object", "required": []string{"answer"}, "additionalProperties": false,
		"properties": object{"answer": object{"type": "string", "enum": choices}},
	}
	request := chatRequest(prompt, input)
	request["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "choice", "strict": true, "schema": schema}}
	reply, err := m.complete(ctx, request)
	if err != nil {
		return "", err
	}
	var chosen struct{ Answer string }
	if err := json.Unmarshal([]byte(reply), &chosen); err != nil || !slices.Contains(choices, chosen.Answer) {
		return "", fmt.Errorf("the model answered %q, not one of %v", reply, choices)
	}
	return chosen.Answer, nil
}

func chatRequest(prompt Prompt, input string) object {
	messages := []object{{"role": "system", "content": prompt.Instructions}}
	for _, example := range prompt.Examples {
		messages = append(messages, object{"role": "user", "content": example[0]}, object{"role": "assistant", "content": example[1]})
	}
	messages = append(messages, object{"role": "user", "content": input})
	return object{"model": modelName, "messages": messages, "temperature": 0, "max_tokens": maxTokens}
}

func (m *Model) complete(ctx context.Context, body object) (string, error) {
	encoded, err := json.Marshal(body)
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
	defer response.Body.Close()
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
