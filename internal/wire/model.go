package wire

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Endpoints that holdfast itself calls.
const (
	Chat  = "chat"
	Embed = "embed"
)

// Model is a provider and one of its models.
type Model struct{ Provider, Name string }

// ParseModel reads PROVIDER:NAME.
func ParseModel(s string) (Model, error) {
	provider, name, _ := strings.Cut(s, ":")
	if name == "" {
		return Model{}, fmt.Errorf("model %q needs a provider and a name, as in openai:gpt-5-mini", s)
	}
	if provider == "google" {
		provider = Gemini
	}
	if ProviderNamed(provider) == nil {
		var names []string
		for _, known := range Providers {
			names = append(names, known.Name)
		}
		return Model{}, fmt.Errorf("unknown provider %q in model %q: %s", provider, s, spec.Suggest(provider, names))
	}
	return Model{provider, name}, nil
}

func (m Model) String() string { return m.Provider + ":" + m.Name }

// Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Prompt is a chat request in no provider's format.
type Prompt struct {
	Messages []Message
	// Settings go into the request as they are, except that temperature, top_p, top_k, max_tokens, stop and seed are put
	// where the provider wants them. A null removes a key.
	Settings map[string]record.Value
	Schema   record.Value // a JSON Schema for structured output
}

// split takes out the system messages, for providers that keep them apart.
func (p Prompt) split() (system string, turns []Message) {
	var parts []string
	for _, message := range p.Messages {
		if message.Role == "system" || message.Role == "developer" {
			parts = append(parts, message.Content)
		} else {
			turns = append(turns, message)
		}
	}
	return strings.Join(parts, "\n\n"), turns
}

// Body writes a chat request in the model's format. It adds no temperature or seed, which some models refuse.
func (m Model) Body(p Prompt) (record.Value, error) {
	data, err := record.Marshal(ProviderNamed(m.Provider).chat.body(m.Name, p))
	return record.Value(data), err
}

// EmbedBody writes a request for one vector a text.
func (m Model) EmbedBody(texts []string) (record.Value, error) {
	if _, err := m.Path(Embed); err != nil {
		return "", err
	}
	return record.ValueOf(ProviderNamed(m.Provider).embed.body(m.Name, texts)), nil
}

// Path is where an endpoint is, as an SDK would ask for it.
func (m Model) Path(endpoint string) (string, error) {
	provider := ProviderNamed(m.Provider)
	path := provider.chat.path
	if endpoint == Embed {
		path = provider.embed.path
	}
	if path == "" {
		return "", fmt.Errorf("%s cannot make embeddings here: use an openai:, azure:, gemini: or ollama: model", m)
	}
	if before, after, named := strings.Cut(path, "MODEL"); named {
		return before + strings.ReplaceAll(url.PathEscape(m.Name), ":", "%3A") + after, nil
	}
	return path, nil
}

// RequestedModel finds the model that a request names, in its path or its body.
func RequestedModel(path string, request record.Value) string {
	path, _, _ = strings.Cut(path, "?")
	for _, marker := range []string{"/model/", "/models/", "/deployments/"} {
		if _, rest, found := strings.Cut(path, marker); found {
			name := rest[:max(strings.LastIndexAny(rest, "/:"), 0)]
			name, _ = url.PathUnescape(strings.TrimSuffix(name, "/chat"))
			return name
		}
	}
	var body struct {
		Model string `json:"model"`
	}
	_ = request.Decode(&body) // any other body names no model
	return body.Model
}

type object map[string]any

// with adds settings. places maps a common setting to its "key" or "section.key" in this format.
func (o object) with(settings map[string]record.Value, places map[string]string) object {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value, into := settings[key], o
		if place, moved := places[key]; moved {
			if key == "stop" && value.IsString() {
				value = "[" + value + "]"
			}
			section, inner, nested := strings.Cut(place, ".")
			if key = section; nested {
				into, key = o.section(section), inner
			}
		}
		into.set(key, value)
	}
	return o
}

func (o object) section(key string) object {
	section, found := o[key].(object)
	if !found {
		section = object{}
		o[key] = section
	}
	return section
}

// set merges an object into a section, so that a provider's own block can sit beside the common settings.
func (o object) set(key string, value record.Value) {
	switch {
	case value.IsNull():
		delete(o, key)
	case value.IsObject() && key != "response_format":
		section := o.section(key)
		for _, member := range (spec.Node{Value: value}).Members() {
			section[member.Key] = member.Value
		}
	default:
		o[key] = value
	}
}
