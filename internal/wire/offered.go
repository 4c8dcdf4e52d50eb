package wire

import (
	"cmp"

	"holdfast/internal/record"
)

type offeredTool struct {
	Name     string `json:"name"`
	Function struct {
		Name string `json:"name"`
	} `json:"function"`
	Bedrock struct {
		Name string `json:"name"`
	} `json:"toolSpec"`
	Gemini      []offeredTool `json:"functionDeclarations"`
	GeminiSnake []offeredTool `json:"function_declarations"`
}

// OfferedTools names the tools that a model call's request offered, in order.
func OfferedTools(call record.Call) []string {
	var request struct {
		Tools     []offeredTool `json:"tools"`
		Functions []offeredTool `json:"functions"`
		Bedrock   struct {
			Tools []offeredTool `json:"tools"`
		} `json:"toolConfig"`
	}
	_ = call.Request.Decode(&request) // any other body offers none
	return toolNames(request.Tools, request.Functions, request.Bedrock.Tools)
}

func toolNames(lists ...[]offeredTool) (names []string) {
	for _, tools := range lists {
		for _, tool := range tools {
			if name := cmp.Or(tool.Name, tool.Function.Name, tool.Bedrock.Name); name != "" {
				names = append(names, name)
			}
			names = append(names, toolNames(tool.Gemini, tool.GeminiSnake)...)
		}
	}
	return names
}
