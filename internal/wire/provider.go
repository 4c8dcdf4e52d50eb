package wire

import (
	"cmp"
	"net"
	"net/http"
	"strings"

	"holdfast/internal/record"
)

// Names of the providers.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
	Gemini    = "gemini"
	Vertex    = "vertex"
	Azure     = "azure"
	Bedrock   = "bedrock"
	Ollama    = "ollama"
)

// Provider says where a provider's clients look for its address and key.
type Provider struct {
	Name    string
	URLVars []string // the first that is set gives the upstream; the recorder sets them all
	KeyVars []string
	Suffix  string // what clients expect the address to end in
	Owns    func(host string) bool

	address   string // its own; REGION stands for the configured region
	version   string // what a path starts with; some clients leave it to the address
	keyHeader string
	chat      endpoint[Prompt]
	embed     endpoint[[]string]
}

type endpoint[Input any] struct {
	path string
	body func(model string, input Input) object
}

// Providers lists every provider that the recorder understands.
var Providers = []*Provider{
	{
		Name: OpenAI, URLVars: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}, KeyVars: []string{"OPENAI_API_KEY"}, Suffix: "/v1",
		address: "https://api.openai.com/v1", Owns: hostIs("api.openai.com", ""),
		chat: endpoint[Prompt]{"/v1/chat/completions", openAIBody}, embed: endpoint[[]string]{"/v1/embeddings", listEmbedBody},
	},
	{
		Name: Anthropic, URLVars: []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"}, KeyVars: []string{"ANTHROPIC_API_KEY"},
		address: "https://api.anthropic.com", Owns: hostIs("api.anthropic.com", ""), version: "/v1", keyHeader: "X-Api-Key",
		chat: endpoint[Prompt]{"/v1/messages", anthropicBody},
	},
	{
		Name: Gemini, URLVars: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"}, KeyVars: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"},
		address: "https://generativelanguage.googleapis.com", Owns: hostIs("generativelanguage.googleapis.com", ""), version: "/v1beta", keyHeader: "X-Goog-Api-Key",
		chat: endpoint[Prompt]{"/v1beta/models/MODEL:generateContent", geminiBody}, embed: endpoint[[]string]{"/v1beta/models/MODEL:batchEmbedContents", geminiEmbedBody},
	},
	{
		Name: Vertex, URLVars: []string{"GOOGLE_VERTEX_BASE_URL"}, KeyVars: []string{"GOOGLE_API_KEY"},
		address: "https://aiplatform.googleapis.com", Owns: hostIs("", "aiplatform.googleapis.com"), keyHeader: "X-Goog-Api-Key",
		chat: endpoint[Prompt]{"/v1/publishers/google/models/MODEL:generateContent", geminiBody},
	},
	{
		Name: Azure, URLVars: []string{"AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"}, KeyVars: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"},
		Owns: hostIs("", ".openai.azure.com"), keyHeader: "Api-Key",
		chat: endpoint[Prompt]{"/openai/v1/chat/completions", openAIBody}, embed: endpoint[[]string]{"/openai/v1/embeddings", listEmbedBody},
	},
	{
		Name: Bedrock, URLVars: []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME"}, KeyVars: []string{"AWS_BEARER_TOKEN_BEDROCK"},
		address: "https://bedrock-runtime.REGION.amazonaws.com", Owns: hostIs("bedrock-runtime.", ".amazonaws.com"),
		chat: endpoint[Prompt]{"/model/MODEL/converse", bedrockBody},
	},
	{
		Name: Ollama, URLVars: []string{"OLLAMA_HOST", "OLLAMA_API_BASE"}, KeyVars: []string{"OLLAMA_API_KEY"},
		address: "http://127.0.0.1:11434", Owns: hostIs("ollama.com", ""),
		chat: endpoint[Prompt]{"/api/chat", ollamaBody}, embed: endpoint[[]string]{"/api/embed", listEmbedBody},
	},
}

// hostIs matches one name exactly, or names with a beginning and an end.
func hostIs(start, end string) func(string) bool {
	return func(host string) bool {
		return host != "" && host == start || end != "" && strings.HasPrefix(host, start) && strings.HasSuffix(host, end)
	}
}

// ProviderNamed returns a provider, or nil.
func ProviderNamed(name string) *Provider {
	for _, provider := range Providers {
		if provider.Name == name {
			return provider
		}
	}
	return nil
}

// ProviderAt returns the provider that owns a host name, or nil.
func ProviderAt(host string) *Provider {
	for _, provider := range Providers {
		if provider.Owns(host) {
			return provider
		}
	}
	return nil
}

// ProviderAsked returns the provider in whose format a request to any host asks for a model, or nil.
func ProviderAsked(method, path string, request record.Value) *Provider {
	format := Detect(method, path)
	if format == "" || format == Unbilled || RequestedModel(path, request) == "" {
		return nil
	}
	name, _, _ := strings.Cut(format, "-")
	return ProviderNamed(name)
}

// IsTelemetry reports whether a path at a provider's host takes an SDK's traces, on which no result depends.
func IsTelemetry(path string) bool { return strings.HasSuffix(path, "/traces/ingest") }

// Env is a process's environment.
type Env map[string]string

// First returns the first of some variables that is set.
func (e Env) First(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(e[name]); value != "" {
			return value
		}
	}
	return ""
}

// Region is the AWS region that the environment names, or the usual default.
func (e Env) Region() string { return cmp.Or(e.First("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1") }

// Upstream is the address that the environment gives the provider, or else its own. Azure has none of its own.
func (p *Provider) Upstream(env Env, region string) string {
	given := strings.TrimRight(env.First(p.URLVars...), "/")
	switch {
	case given == "":
		return strings.Replace(p.address, "REGION", region, 1)
	case p.Name == Ollama && !strings.Contains(given, "://"):
		if _, _, err := net.SplitHostPort(given); err != nil {
			given += ":11434"
		}
		return "http://" + given
	}
	return given
}

// URL joins an upstream and a path that a client sent, so that the API version is there once.
func (p *Provider) URL(upstream, path string) string {
	if p.Suffix != "" {
		return upstream + strings.TrimPrefix(path, p.Suffix)
	}
	bare, version := WithoutVersion(path)
	if last := upstream[strings.LastIndex(upstream, "/")+1:]; p.version != "" && isVersion(last) {
		return upstream + bare
	}
	if version == "" && !strings.HasPrefix(path, "/upload/") {
		return upstream + p.version + path
	}
	return upstream + path
}

// WithoutVersion takes a leading /v1, /v1beta or the like off a path.
func WithoutVersion(path string) (bare, version string) {
	if first, rest, found := strings.Cut(strings.TrimPrefix(path, "/"), "/"); found && isVersion(first) {
		return "/" + rest, first
	}
	return path, ""
}

func isVersion(segment string) bool {
	return segment == "v1" || strings.HasPrefix(segment, "v1beta") || segment == "v1alpha"
}

// Header is what holdfast's own requests carry, with the environment's key if it has one.
func (p *Provider) Header(env Env) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"holdfast"}}
	key, name := env.First(p.KeyVars...), p.keyHeader
	if p.Name == Anthropic {
		header.Set("Anthropic-Version", "2023-06-01")
		if key == "" {
			key, name = env.First("ANTHROPIC_AUTH_TOKEN"), ""
		}
	}
	if key != "" && name == "" {
		header.Set("Authorization", "Bearer "+key)
	} else if key != "" {
		header.Set(name, key)
	}
	return header
}
