// Steps is an app that makes twelve model calls in a row.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
)

func main() {
	input, _ := io.ReadAll(os.Stdin)
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	for step := range 12 {
		prompt := fmt.Sprintf("%sStep %d: %s", strings.Repeat("Follow the refund policy to the letter. ", 25), step, input)
		body := fmt.Sprintf(`{"model":"gpt-4o-mini","messages":[{"role":"user","content":%q}]}`, prompt)
		response, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			log.Fatal(err)
		}
		content, _ := io.ReadAll(response.Body)
		if err := json.Unmarshal(content, &reply); err != nil || len(reply.Choices) == 0 {
			log.Fatalf("%s", content)
		}
	}
	fmt.Println(reply.Choices[0].Message.Content)
}
