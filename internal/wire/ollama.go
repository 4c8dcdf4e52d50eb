package wire

import (
	"cmp"

	"holdfast/internal/record"
)

type ollamaReader struct{ gathered }

func (r *ollamaReader) whole(body []byte) error {
	var line struct {
		Model    string      `json:"model"`
		Message  chatMessage `json:"message"`
		Response string      `json:"response"`
		Done     bool        `json:"done"`
		Input    int         `json:"prompt_eval_count"`
		Output   int         `json:"eval_count"`

		Error record.Value `json:"error"`
	}
	if err := record.Unmarshal(body, &line); err != nil {
		return err
	}
	r.Model, r.ended = cmp.Or(line.Model, r.Model), line.Done
	r.fail(line.Error)
	r.text = append(r.text, contentText(line.Message.Content)+line.Response...)
	for _, call := range line.Message.ToolCalls {
		r.useTool(call.Function.Name, call.Function.Arguments)
	}
	if line.Input+line.Output > 0 {
		r.Usage = &record.Usage{Input: line.Input, Output: line.Output}
	}
	return nil
}

func (r *ollamaReader) event(_ string, data []byte) { _ = r.whole(data) }

var ollamaSettings = map[string]string{
	"temperature": "options.temperature", "top_p": "options.top_p", "top_k": "options.top_k",
	"max_tokens": "options.num_predict", "stop": "options.stop", "seed": "options.seed",
}

func ollamaBody(name string, prompt Prompt) object {
	body := object{"model": name, "messages": prompt.Messages, "stream": false}
	if prompt.Schema != "" {
		body["format"] = prompt.Schema
	}
	return body.with(prompt.Settings, ollamaSettings)
}
