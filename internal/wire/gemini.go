package wire

import (
	"bytes"
	"cmp"

	"holdfast/internal/record"
)

type geminiChunk struct {
	Model      string `json:"modelVersion"`
	Candidates []struct {
		Index   int `json:"index"`
		Content struct {
			Parts []struct {
				Text     string `json:"text"`
				Thought  bool   `json:"thought"`
				Function *struct {
					Name string       `json:"name"`
					Args record.Value `json:"args"`
				} `json:"functionCall"`
			} `json:"parts"`
		} `json:"content"`
		Finish string `json:"finishReason"`
	} `json:"candidates"`
	Feedback struct {
		Blocked string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		ToolPrompt int `json:"toolUsePromptTokenCount"`
		Cached     int `json:"cachedContentTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
	Error record.Value `json:"error"`
}

type geminiReader struct{ gathered }

// whole also reads a stream asked for without alt=sse, which is a list of chunks.
func (r *geminiReader) whole(body []byte) error {
	chunks := make([]geminiChunk, 1)
	var target any = &chunks[0]
	streamed := bytes.HasPrefix(body, []byte("["))
	if streamed {
		target = &chunks
	}
	if err := record.Unmarshal(body, target); err != nil {
		return err
	}
	for _, chunk := range chunks {
		r.chunk(chunk)
	}
	r.ended = true
	return nil
}

func (r *geminiReader) event(_ string, data []byte) {
	var chunk geminiChunk
	if record.Unmarshal(data, &chunk) == nil {
		r.chunk(chunk)
	}
}

func (r *geminiReader) chunk(chunk geminiChunk) {
	r.Model = cmp.Or(chunk.Model, r.Model)
	r.ended = r.ended || chunk.Feedback.Blocked != ""
	r.fail(chunk.Error)
	if u := chunk.Usage; u.Prompt+u.Candidates > 0 {
		r.Usage = &record.Usage{Input: u.Prompt + u.ToolPrompt, CachedInput: u.Cached, Output: u.Candidates + u.Thoughts, Reasoning: u.Thoughts}
	}
	for _, candidate := range chunk.Candidates {
		if candidate.Index != 0 {
			continue
		}
		r.ended = r.ended || candidate.Finish != ""
		for _, part := range candidate.Content.Parts {
			if part.Function != nil && part.Function.Name != "" {
				r.useTool(part.Function.Name, part.Function.Args)
			} else if !part.Thought {
				r.text = append(r.text, part.Text...)
			}
		}
	}
}

var geminiSettings = map[string]string{
	"temperature": "generationConfig.temperature", "top_p": "generationConfig.topP", "top_k": "generationConfig.topK",
	"max_tokens": "generationConfig.maxOutputTokens", "stop": "generationConfig.stopSequences", "seed": "generationConfig.seed",
}

func geminiParts(text string) object { return object{"parts": []object{{"text": text}}} }

func geminiBody(_ string, prompt Prompt) object {
	system, turns := prompt.split()
	contents := make([]object, len(turns))
	for i, turn := range turns {
		contents[i] = geminiParts(turn.Content)
		if contents[i]["role"] = turn.Role; turn.Role == "assistant" {
			contents[i]["role"] = "model"
		}
	}
	body := object{"contents": contents}
	if system != "" {
		body["systemInstruction"] = geminiParts(system)
	}
	if prompt.Schema != "" {
		body["generationConfig"] = object{"responseMimeType": "application/json", "responseJsonSchema": prompt.Schema}
	}
	return body.with(prompt.Settings, geminiSettings)
}

func geminiEmbedBody(name string, texts []string) object {
	requests := make([]object, len(texts))
	for i, text := range texts {
		requests[i] = object{"model": "models/" + name, "content": geminiParts(text)}
	}
	return object{"requests": requests}
}
