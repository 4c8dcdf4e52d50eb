package wire

import (
	"cmp"
	"strings"

	"holdfast/internal/record"
)

type bedrockUsage struct {
	Input      int `json:"inputTokens"`
	Output     int `json:"outputTokens"`
	CacheRead  int `json:"cacheReadInputTokens"`
	CacheWrite int `json:"cacheWriteInputTokens"`
	Writes     []struct {
		TTL    string `json:"ttl"`
		Tokens int    `json:"inputTokens"`
	} `json:"cacheDetails"`
}

func (u *bedrockUsage) counted() *record.Usage {
	if u == nil {
		return nil
	}
	usage := &record.Usage{Input: u.Input + u.CacheRead + u.CacheWrite, CachedInput: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
	for _, write := range u.Writes {
		if write.TTL == "1h" {
			usage.CacheWriteHour += write.Tokens
		}
	}
	return usage
}

type bedrockBlock struct {
	Text      string `json:"text"`
	Citations struct {
		Content record.Value `json:"content"`
	} `json:"citationsContent"`
	Tool struct {
		Name  string       `json:"name"`
		Type  string       `json:"type"`
		Input record.Value `json:"input"`
	} `json:"toolUse"`
}

func (b bedrockBlock) asksForTool() bool {
	return b.Tool.Name != "" && b.Tool.Type != "server_tool_use"
}

type bedrockReader struct{ gathered }

func (r *bedrockReader) whole(body []byte) error {
	var whole struct {
		Output struct {
			Message struct {
				Content []bedrockBlock `json:"content"`
			} `json:"message"`
		} `json:"output"`
		Usage *bedrockUsage `json:"usage"`
	}
	if err := record.Unmarshal(body, &whole); err != nil {
		return err
	}
	r.Usage, r.ended = whole.Usage.counted(), true
	for _, block := range whole.Output.Message.Content {
		if r.text = append(r.text, block.Text+contentText(block.Citations.Content)...); block.asksForTool() {
			r.useTool(block.Tool.Name, block.Tool.Input)
		}
	}
	return nil
}

func (r *bedrockReader) event(name string, data []byte) {
	var event struct {
		Index   int           `json:"contentBlockIndex"`
		Start   bedrockBlock  `json:"start"`
		Delta   bedrockBlock  `json:"delta"`
		Usage   *bedrockUsage `json:"usage"`
		Message string        `json:"message"`
	}
	if record.Unmarshal(data, &event) != nil {
		return
	}
	switch {
	case name == "contentBlockStart" && event.Start.asksForTool():
		r.tools = append(r.tools, &partialTool{index: event.Index, name: event.Start.Tool.Name})
	case name == "contentBlockDelta":
		r.text = append(r.text, event.Delta.Text...)
		r.tools.add(event.Index, event.Delta.Tool.Input.Text())
	case name == "messageStop":
		r.ended = true
	case name == "metadata":
		r.Usage = event.Usage.counted()
	case strings.HasSuffix(name, "Exception"):
		r.fail(record.ValueOf(object{"type": name, "message": cmp.Or(event.Message, name)}))
	}
}

var bedrockSettings = map[string]string{
	"temperature": "inferenceConfig.temperature", "top_p": "inferenceConfig.topP",
	"max_tokens": "inferenceConfig.maxTokens", "stop": "inferenceConfig.stopSequences",
}

func bedrockBody(_ string, prompt Prompt) object {
	system, turns := prompt.split()
	messages := make([]object, len(turns))
	for i, turn := range turns {
		messages[i] = object{"role": turn.Role, "content": []object{{"text": turn.Content}}}
	}
	body := object{"messages": messages}
	if system != "" {
		body["system"] = []object{{"text": system}}
	}
	if prompt.Schema != "" {
		schema := object{"name": "reply", "schema": string(prompt.Schema)}
		body["outputConfig"] = object{"textFormat": object{"type": "json_schema", "structure": object{"jsonSchema": schema}}}
	}
	return body.with(prompt.Settings, bedrockSettings)
}
