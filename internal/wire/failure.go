package wire

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"holdfast/internal/record"
)

func transientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// errorText finds the message in any provider's error body.
func errorText(body []byte) string {
	var fault struct {
		Error   record.Value `json:"error"`
		Message string       `json:"message"`
		Title   string       `json:"Message"`
	}
	_ = record.Unmarshal(body, &fault) // a body of any other shape is its own message
	var inner gathered
	inner.fail(fault.Error)
	return record.Clip(cmp.Or(inner.Error, fault.Message, fault.Title, string(body)), 300)
}

var transientKinds = []string{"overloaded", "server_error", "api_error", "rate_limit", "timeout", "unavailable", "internal", "throttling", "resource_exhausted", "modelstreamerror"}

// fail notes an error that came under status 200: a string, or an object with a message and a kind.
func (g *gathered) fail(fault record.Value) {
	if fault.IsNull() {
		return
	}
	var parts struct {
		Message    string       `json:"message"`
		Type       record.Value `json:"type"`
		Code       record.Value `json:"code"`
		Status     record.Value `json:"status"`
		StatusCode int          `json:"status_code"`
	}
	_ = fault.Decode(&parts) // a string has no parts
	g.Error = record.Clip(cmp.Or(parts.Message, fault.Text()), 300)
	code, _ := strconv.Atoi(parts.Code.Text())
	g.Transient = transientStatus(cmp.Or(parts.StatusCode, code))
	kind := strings.ToLower(string(parts.Type + parts.Code + parts.Status))
	for _, word := range transientKinds {
		g.Transient = g.Transient || strings.Contains(kind, word)
	}
}

// Denied reports whether a provider refused the account, for its key or its credit. Waiting will not help, and the
// request is not at fault.
func Denied(status int, body string) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired:
		return true
	case http.StatusTooManyRequests:
		return strings.Contains(body, "insufficient_quota")
	case http.StatusBadRequest:
		return strings.Contains(body, "API_KEY_INVALID") || strings.Contains(body, "credit balance is too low")
	}
	return false
}

var geminiDelay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"retryDelay":\s*"([\d.]+s)"`) })

// RetryDelay is how long the provider asked us to wait, or 0.
func RetryDelay(header http.Header, body string) time.Duration {
	after := header.Get("Retry-After")
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date), 0)
	}
	asked := []string{header.Get("Retry-After-Ms") + "ms", after + "s"}
	if match := geminiDelay().FindStringSubmatch(body); match != nil {
		asked = append(asked, match[1])
	}
	for _, limit := range []string{"Requests", "Tokens"} {
		if header.Get("X-Ratelimit-Remaining-"+limit) == "0" {
			asked = append(asked, header.Get("X-Ratelimit-Reset-"+limit))
		}
	}
	for _, text := range asked {
		if delay, err := time.ParseDuration(text); err == nil {
			return max(delay, 0)
		}
	}
	return 0
}

// ErrorBody is an error in a shape from which every provider's client takes its message.
func ErrorBody(message string) string {
	text := string(record.String(message))
	return `{"type":"error","message":` + text + `,"error":{"type":"invalid_request_error","message":` + text + `}}`
}
