package wire

import (
	"cmp"

	"holdfast/internal/record"
)

// Anthropic requires a limit on the reply.
const defaultMaxTokens = 4096

type anthropicUsage struct {
	Input         *int `json:"input_tokens"`
	Output        *int `json:"output_tokens"`
	CacheRead     int  `json:"cache_read_input_tokens"`
	CacheWrite    int  `json:"cache_creation_input_tokens"`
	CacheCreation struct {
		Hour int `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	OutputDetails struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

type anthropicBlock struct {
	Type  string       `json:"type"`
	Text  string       `json:"text"`
	Name  string       `json:"name"`
	Input record.Value `json:"input"`
}

type anthropicMessage struct {
	Model   string           `json:"model"`
	Content []anthropicBlock `json:"content"`
	Usage   anthropicUsage   `json:"usage"`
	Error   record.Value     `json:"error"`
}

type anthropicReader struct {
	gathered
	uncached int
}

func (r *anthropicReader) whole(body []byte) error {
	var message anthropicMessage
	if err := record.Unmarshal(body, &message); err != nil {
		return err
	}
	r.message(message)
	r.ended = true
	return nil
}

func (r *anthropicReader) message(message anthropicMessage) {
	r.Model = message.Model
	r.fail(message.Error)
	r.count(message.Usage)
	for _, block := range message.Content {
		if r.text = append(r.text, block.Text...); block.Type == "tool_use" {
			r.useTool(block.Name, block.Input)
		}
	}
}

// count overwrites, since a stream's counts are running totals.
func (r *anthropicReader) count(latest anthropicUsage) {
	if latest.Input == nil && latest.Output == nil {
		return
	}
	usage := cmp.Or(r.Usage, new(record.Usage))
	if latest.Input != nil {
		r.uncached = *latest.Input
	}
	if latest.Output != nil {
		usage.Output = *latest.Output
	}
	usage.CachedInput = cmp.Or(latest.CacheRead, usage.CachedInput)
	usage.CacheWrite = cmp.Or(latest.CacheWrite, usage.CacheWrite)
	usage.CacheWriteHour = cmp.Or(latest.CacheCreation.Hour, usage.CacheWriteHour)
	usage.Reasoning = cmp.Or(latest.OutputDetails.Thinking, usage.Reasoning)
	usage.Input = r.uncached + usage.CachedInput + usage.CacheWrite
	r.Usage = usage
}

func (r *anthropicReader) event(_ string, data []byte) {
	var event struct {
		Type    string           `json:"type"`
		Index   int              `json:"index"`
		Message anthropicMessage `json:"message"`
		Block   anthropicBlock   `json:"content_block"`
		Delta   struct {
			Text string `json:"text"`
			JSON string `json:"partial_json"`
		} `json:"delta"`
		Usage anthropicUsage `json:"usage"`
		Error record.Value   `json:"error"`
	}
	if record.Unmarshal(data, &event) != nil {
		return
	}
	switch event.Type {
	case "message_start":
		r.message(event.Message)
	case "content_block_start":
		if r.text = append(r.text, event.Block.Text...); event.Block.Type == "tool_use" {
			tool := &partialTool{index: event.Index, name: event.Block.Name}
			if input := event.Block.Input; input != "{}" && input.IsObject() {
				tool.arguments = []byte(input)
			}
			r.tools = append(r.tools, tool)
		}
	case "content_block_delta":
		r.text = append(r.text, event.Delta.Text...)
		r.tools.add(event.Index, event.Delta.JSON)
	case "message_delta":
		r.count(event.Usage)
	case "message_stop":
		r.ended = true
	case "error":
		r.fail(event.Error)
	}
}

func anthropicBody(name string, prompt Prompt) object {
	system, turns := prompt.split()
	body := object{"model": name, "messages": turns, "max_tokens": defaultMaxTokens}
	if system != "" {
		body["system"] = system
	}
	if prompt.Schema != "" {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": prompt.Schema}}
	}
	return body.with(prompt.Settings, map[string]string{"stop": "stop_sequences"})
}
