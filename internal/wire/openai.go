package wire

import (
	"cmp"
	"strings"

	"holdfast/internal/record"
)

type tokenDetails struct {
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
	Reasoning  int `json:"reasoning_tokens"`
}

// openAIUsage has the Chat names and the Responses names; a reply uses one set.
type openAIUsage struct {
	Prompt            int          `json:"prompt_tokens"`
	Completion        int          `json:"completion_tokens"`
	PromptDetails     tokenDetails `json:"prompt_tokens_details"`
	CompletionDetails tokenDetails `json:"completion_tokens_details"`
	Input             int          `json:"input_tokens"`
	Output            int          `json:"output_tokens"`
	InputDetails      tokenDetails `json:"input_tokens_details"`
	OutputDetails     tokenDetails `json:"output_tokens_details"`
	Total             int          `json:"total_tokens"`
}

func (u *openAIUsage) counted() *record.Usage {
	if u == nil {
		return nil
	}
	in, out := cmp.Or(u.PromptDetails, u.InputDetails), cmp.Or(u.CompletionDetails, u.OutputDetails)
	usage := record.Usage{
		Input: cmp.Or(u.Prompt, u.Input), CachedInput: in.Cached, CacheWrite: in.CacheWrite,
		Output: cmp.Or(u.Completion, u.Output), Reasoning: out.Reasoning,
	}
	if usage.Input+usage.Output == 0 {
		return nil // servers that do not count send zeros
	}
	// Gemini's and xAI's compatible endpoints count thinking only in the total.
	if hidden := u.Total - usage.Input - usage.Output; hidden > 0 {
		usage.Output += hidden
		usage.Reasoning = max(usage.Reasoning, hidden)
	}
	return &usage
}

type chatMessage struct {
	Content   record.Value `json:"content"`
	ToolCalls []struct {
		Index    int          `json:"index"`
		ID       string       `json:"id"`
		Function chatFunction `json:"function"`
		Custom   chatFunction `json:"custom"`
	} `json:"tool_calls"`
	FunctionCall *chatFunction `json:"function_call"`
}

type chatFunction struct {
	Name      string       `json:"name"`
	Arguments record.Value `json:"arguments"`
	Input     string       `json:"input"`
}

type chatReader struct{ gathered }

func (r *chatReader) whole(body []byte) error {
	err := r.chunk(body, true)
	r.ended = err == nil
	return err
}

func (r *chatReader) event(_ string, data []byte) {
	if string(data) == "[DONE]" {
		r.ended = true
		return
	}
	_ = r.chunk(data, false) // an event that is not a chunk says nothing
}

func (r *chatReader) chunk(data []byte, whole bool) error {
	var chunk struct {
		Model   string `json:"model"`
		Choices []struct {
			Index   int         `json:"index"`
			Text    string      `json:"text"`
			Message chatMessage `json:"message"`
			Delta   chatMessage `json:"delta"`
			Finish  string      `json:"finish_reason"`
		} `json:"choices"`
		Usage *openAIUsage `json:"usage"`
		Error record.Value `json:"error"`
	}
	if err := record.Unmarshal(data, &chunk); err != nil {
		return err
	}
	r.Model, r.Usage = cmp.Or(chunk.Model, r.Model), cmp.Or(chunk.Usage.counted(), r.Usage)
	r.fail(chunk.Error)
	for _, choice := range chunk.Choices {
		if choice.Index != 0 {
			continue
		}
		r.text = append(r.text, choice.Text...)
		r.ended = r.ended || choice.Finish != "" // some compatible servers send no [DONE]
		if whole {
			r.message(choice.Message, true)
		} else {
			r.message(choice.Delta, false)
		}
	}
	return nil
}

func (r *chatReader) message(message chatMessage, whole bool) {
	r.text = append(r.text, contentText(message.Content)...)
	for _, call := range message.ToolCalls {
		r.function(call.Index, call.ID, cmp.Or(call.Function, call.Custom), whole)
	}
	if message.FunctionCall != nil {
		r.function(0, "", *message.FunctionCall, whole)
	}
}

func (r *chatReader) function(index int, id string, function chatFunction, whole bool) {
	// Some servers give every call index 0, so a new id also starts a new call.
	if tool := r.tools.at(index); whole || tool == nil || id != "" && id != tool.id && function.Name != "" {
		r.tools = append(r.tools, &partialTool{index: index, id: id})
	}
	tool := r.tools.at(index)
	tool.name = cmp.Or(tool.name, function.Name)
	if !function.Arguments.IsNull() {
		function.Input = function.Arguments.Text()
	}
	r.tools.add(index, function.Input)
}

// contentText reads content that is a string or a list of parts.
func contentText(content record.Value) string {
	if content.IsString() {
		return content.Text()
	}
	var parts []struct {
		Text string `json:"text"`
	}
	if !content.IsList() || content.Decode(&parts) != nil {
		return ""
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

type responseItem struct {
	Type      string       `json:"type"`
	Name      string       `json:"name"`
	Arguments record.Value `json:"arguments"`
	Input     record.Value `json:"input"`
	Content   record.Value `json:"content"`
}

type response struct {
	Model  string         `json:"model"`
	Output []responseItem `json:"output"`
	Usage  *openAIUsage   `json:"usage"`
	Error  record.Value   `json:"error"`
}

type responsesReader struct{ gathered }

func (r *responsesReader) whole(body []byte) error {
	var whole response
	if err := record.Unmarshal(body, &whole); err != nil {
		return err
	}
	r.finish(whole)
	return nil
}

func (r *responsesReader) event(_ string, data []byte) {
	var event struct {
		Type     string       `json:"type"`
		Delta    record.Value `json:"delta"`
		Item     responseItem `json:"item"`
		Response response     `json:"response"`
		Error    record.Value `json:"error"`
	}
	if record.Unmarshal(data, &event) != nil {
		return
	}
	r.Model = cmp.Or(event.Response.Model, r.Model)
	switch event.Type {
	case "response.output_text.delta":
		r.text = append(r.text, event.Delta.Text()...)
	case "response.output_item.done":
		r.toolItem(event.Item)
	case "response.completed", "response.incomplete", "response.failed":
		r.finish(event.Response)
	case "error":
		r.fail(cmp.Or(event.Error, record.Value(data)))
	}
}

func (r *responsesReader) finish(whole response) {
	r.Model, r.Usage, r.ended = cmp.Or(whole.Model, r.Model), whole.Usage.counted(), true
	r.fail(whole.Error)
	if len(whole.Output) > 0 {
		r.text, r.ToolCalls = nil, nil
	}
	for _, item := range whole.Output {
		if r.toolItem(item); item.Type == "message" {
			r.text = append(r.text, contentText(item.Content)...)
		}
	}
}

func (r *responsesReader) toolItem(item responseItem) {
	switch item.Type {
	case "function_call":
		r.ToolCalls = append(r.ToolCalls, toolUse(item.Name, item.Arguments.Text()))
	case "custom_tool_call":
		r.useTool(item.Name, item.Input)
	}
}

func openAIBody(name string, prompt Prompt) object {
	body := object{"model": name, "messages": prompt.Messages}
	if prompt.Schema != "" {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": prompt.Schema, "strict": isClosed(prompt.Schema.Any())}}
	}
	return body.with(prompt.Settings, nil)
}

// isClosed reports whether every object in a schema requires all its properties and allows no others. OpenAI refuses
// `strict` for any other schema.
func isClosed(schema any) bool {
	var children []any
	switch node := schema.(type) {
	case []any:
		children = node
	case map[string]any:
		properties, _ := node["properties"].(map[string]any)
		required, _ := node["required"].([]any)
		if node["type"] == "object" && (node["additionalProperties"] != false || len(required) != len(properties)) {
			return false
		}
		for _, child := range node {
			children = append(children, child)
		}
	}
	for _, child := range children {
		if !isClosed(child) {
			return false
		}
	}
	return true
}
