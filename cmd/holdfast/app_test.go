package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// appCode is app.yaml, which stands for the source of a system under test. Editing it is a change of code.
type appCode struct {
	Prompt  string            `json:"prompt"`  // with {input}, {now} for HOLDFAST_NOW and {clock} for the real time
	Model   string            `json:"model"`   // asked for
	Calls   int               `json:"calls"`   // each after the first is numbered; the first gives the answer
	Replace map[string]string `json:"replace"` // applied to the answer
	Crash   string            `json:"crash"`   // on an input that holds this
	Hang    string            `json:"hang"`    // on an input that holds this, while a file `hold` exists; it makes `hanging`
}

func init() {
	programs["app"] = func() {
		if err := runApp(); err != nil {
			fmt.Fprintln(os.Stderr, "app:", err)
			os.Exit(1)
		}
	}
}

func runApp() error {
	code := appCode{Prompt: "{input}", Model: "gpt-4o-mini", Calls: 1}
	node, err := spec.ReadFile("app.yaml")
	if err == nil {
		err = node.Decode(&code)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	read, _ := io.ReadAll(os.Stdin)
	answer := string(read)
	if code.Crash != "" && strings.Contains(answer, code.Crash) {
		return errors.New("cannot handle " + code.Crash)
	}
	for code.Hang != "" && strings.Contains(answer, code.Hang) {
		if _, err := os.Stat("hold"); err != nil {
			break
		}
		_ = os.WriteFile("hanging", nil, 0o666)
		time.Sleep(50 * time.Millisecond)
	}
	prompt := strings.NewReplacer("{input}", answer, "{now}", os.Getenv("HOLDFAST_NOW"), "{clock}", time.Now().UTC().Format(time.RFC3339Nano)).Replace(code.Prompt)
	for call := range code.Calls {
		if call > 0 {
			_, err = askModel(code.Model, fmt.Sprintf("step %d: %s", call+1, prompt))
		} else {
			answer, err = askModel(code.Model, prompt)
		}
		if err != nil {
			return err
		}
	}
	for old, with := range code.Replace {
		answer = strings.ReplaceAll(answer, old, with)
	}
	_, err = fmt.Println(answer)
	return err
}

func askModel(model, prompt string) (string, error) {
	body, _ := record.Marshal(map[string]any{"model": model, "messages": []any{map[string]string{"role": "user", "content": prompt}}})
	request, err := http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Choices []struct {
			Message struct {
				Content string `json:"content"`
			} `json:"message"`
		} `json:"choices"`
	}
	if body, err = io.ReadAll(response.Body); err != nil || record.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return "", fmt.Errorf("the model answered %s: %s", response.Status, body)
	}
	return reply.Choices[0].Message.Content, nil
}
