package recorder

import (
	"cmp"
	"maps"
	"slices"

	"holdfast/internal/wire"
)

const dummyPrefix = "holdfast-dummy-0-"

var awsKeyVars = []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}

// Env returns the variables to add to the process's environment.
func (l *Line) Env() []string { return pairs(l.changes) }

func pairs(env wire.Env) []string {
	list := make([]string, 0, len(env))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

func (l *Line) address() string { return "http://" + l.server + "/" + l.token }

func (l *Line) providerVariables() wire.Env {
	expected := &l.recorder.expected
	expected.mu.Lock()
	defer expected.mu.Unlock()
	env := wire.Env{recorderVar: l.address()}
	for _, provider := range wire.Providers {
		if l.redirects(provider) {
			for _, name := range provider.URLVars {
				env[name] = l.address() + "/" + provider.Name + provider.Suffix
			}
		}
	}
	// Python orders a set of strings anew in each process, so a prompt made from one would never match its recording.
	env["PYTHONHASHSEED"] = cmp.Or(l.env["PYTHONHASHSEED"], "0")
	if l.mode != Live {
		for _, name := range l.dummyKeys() {
			env[name] = dummyPrefix + name
			l.recorder.secrets.Add(name, env[name])
		}
	}
	if l.mode == Replay && expected.providers[wire.Bedrock] {
		env["AWS_REGION"], env["AWS_DEFAULT_REGION"], env["AWS_EC2_METADATA_DISABLED"] = l.env.Region(), l.env.Region(), "true"
	}
	if l.mode == Replay {
		// These send traces or fetch tables that no result depends on.
		env["OPENAI_AGENTS_DISABLE_TRACING"], env["LITELLM_LOCAL_MODEL_COST_MAP"], env["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "1", "True", "True"
		env["LANGSMITH_TRACING"], env["LANGCHAIN_TRACING_V2"] = "false", "false"
	}
	l.usesAzure = l.uses(wire.Azure)
	return env
}

// uses reports whether the environment, or in replay the recording, shows that the app calls a provider.
func (l *Line) uses(name string) bool {
	return l.env.First(wire.ProviderNamed(name).URLVars...) != "" || l.mode == Replay && l.recorder.expected.providers[name]
}

// redirects reports whether setting a provider's variables is safe. Calls to the others still reach us as their proxy.
func (l *Line) redirects(provider *wire.Provider) bool {
	switch provider.Name {
	case wire.OpenAI: // Node's Azure client refuses to start when it is given both addresses
		return l.uses(wire.OpenAI) || !l.uses(wire.Azure) || l.mode != Replay && l.env.First(provider.KeyVars...) != ""
	case wire.Azure, wire.Vertex:
		return l.uses(provider.Name)
	case wire.Bedrock: // a redirected request must be signed again
		return l.uses(provider.Name) || l.mode == Replay || l.env.First(provider.KeyVars[0], awsKeyVars[0]) != ""
	}
	return true
}

// dummyKeys names the variables that get a dummy: those that the recording needed and this process lacks, and in replay
// every provider's key.
func (l *Line) dummyKeys() (names []string) {
	expected := &l.recorder.expected
	var providerKeys []string
	for _, provider := range wire.Providers {
		providerKeys = append(providerKeys, provider.KeyVars...)
		recorded := expected.providers[provider.Name] || len(expected.providers) == 0 && provider.Name == wire.OpenAI
		switch {
		case l.mode != Replay || !recorded || slices.ContainsFunc(provider.KeyVars, func(name string) bool { return expected.secrets[name] }):
		case provider.Name == wire.Bedrock:
			names = append(names, awsKeyVars...)
		case provider.Name != wire.Ollama:
			names = append(names, provider.KeyVars[0])
		}
	}
	for name := range expected.secrets {
		forModel := slices.Contains(providerKeys, name) || slices.Contains(awsKeyVars, name)
		if l.env[name] == "" && (l.mode == Replay || !forModel) {
			names = append(names, name)
		}
	}
	if l.mode == Replay {
		names = append(names, l.keyVars...)
	}
	return names
}
