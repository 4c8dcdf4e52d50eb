// Package recorder stands between a system and its providers and tools. It records their calls, and replays them.
//
// A Recorder serves one run. Each process gets a Line, whose environment points its SDKs at a loopback server, and each
// sample gets a Session, which holds its calls.
package recorder

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"holdfast/internal/price"
	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// Config is what a suite and the command line say about recording.
type Config struct {
	Dir        string
	Env        map[string]string // the suite's, laid over this process's
	Volatile   []string
	Tools      spec.Node
	AllowHosts spec.Node
	Prices     *price.Table // nil means the built-in table
	Suite      record.Value // all of it, for the credentials that are written there

	AllowSideEffects, LiveTools bool

	// OnPause, if set, hears when an upstream has asked all calls to wait. It must not block. See Pause.
	OnPause func(upstream string, length time.Duration)
}

// Mode says where a sample's answers come from.
type Mode int

// The modes.
const (
	Live      Mode = iota
	Replay         // never calls a model
	LiveModel      // calls the model, and serves frozen tools from the recording
)

// Recorder records and replays the calls of one run. It is safe for concurrent use.
type Recorder struct {
	config       Config
	env          wire.Env
	dotEnv       wire.Env // the providers' variables in the project's .env files
	secrets      *secret.Set
	volatile     volatile
	tools        toolbox
	transport    *transport
	destinations sync.Map // of a model and endpoint to its *destination
	upstreams    sync.Map // of an address's hash to its *health
	firstDelay   time.Duration

	expected  expectations
	address   func() (string, error) // listens on first use
	authority authority
	preloads  func() (folder string, err error) // writes them on first use

	life    context.Context
	end     context.CancelFunc
	servers sync.WaitGroup // MCP servers that we started

	mu    sync.Mutex
	lines map[string]*Line // by token
}

// New checks a configuration. Nothing listens until a process needs it.
func New(config Config) (*Recorder, error) {
	r := &Recorder{config: config, env: parseEnv(os.Environ()), secrets: new(secret.Set), lines: map[string]*Line{}, firstDelay: 50 * time.Millisecond}
	r.life, r.end = context.WithCancel(context.Background())
	maps.Copy(r.env, config.Env)
	r.secrets.AddEnvironment(r.env)
	r.secrets.AddSettings(spec.Node{Value: config.Suite}.Without("cases", "checks").Value)
	if config.Prices == nil {
		r.config.Prices, _ = price.New(spec.Node{})
	}
	var badPattern, badTool error
	r.volatile, badPattern = compileVolatile(config.Volatile)
	r.tools, badTool = readTools(config.Tools, config.AllowHosts)
	badFile := r.readDotEnv()
	r.transport = newTransport(r.env)
	r.address = sync.OnceValues(func() (string, error) { return listen(r.life, r.serveHTTP) })
	r.preloads = sync.OnceValues(r.writePreloads)
	return r, errors.Join(badFile, badPattern, badTool)
}

// Close stops listening, ends the MCP servers that it started, and removes the run's certificate authority.
func (r *Recorder) Close() error {
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.servers.Wait()
	r.transport.closeIdle()
	return r.authority.remove()
}

// Scrub replaces every known credential in text with a named placeholder.
func (r *Recorder) Scrub(text string) string { return r.secrets.Scrub(text) }

// AddSecret makes a value one that is never stored.
func (r *Recorder) AddSecret(name, value string) { r.secrets.Add(name, value) }

// Send makes a live call for a judge, outside any sample.
func (r *Recorder) Send(ctx context.Context, model, endpoint string, body record.Value) (record.Call, error) {
	return r.Begin(Plan{}).Send(ctx, record.ByJudge, model, endpoint, body)
}

// destination is what all of holdfast's own calls to one model's endpoint share.
type destination struct {
	provider     *wire.Provider
	path, format string
	upstream     string
	header       http.Header
}

func (r *Recorder) destination(model, endpoint string) (*destination, error) {
	key := [2]string{model, endpoint}
	if known, found := r.destinations.Load(key); found {
		return known.(*destination), nil
	}
	parsed, err := wire.ParseModel(model)
	if err != nil {
		return nil, err
	}
	path, err := parsed.Path(endpoint)
	if err != nil {
		return nil, err
	}
	provider := wire.ProviderNamed(parsed.Provider)
	to := &destination{provider, path, wire.Detect(http.MethodPost, path), provider.Upstream(r.env, r.env.Region()), provider.Header(r.env)}
	r.destinations.Store(key, to)
	return to, nil
}

// Send makes a model call from this process, as part of the sample. Any failure is an error; End says whose it was.
func (s *Session) Send(ctx context.Context, by, model, endpoint string, body record.Value) (record.Call, error) {
	r := s.recorder
	to, err := r.destination(model, endpoint)
	if err != nil {
		return record.Call{}, err
	}
	x := &exchange{
		call:   record.Call{Kind: record.ModelCall, By: by, Provider: to.provider.Name, Format: to.format, Method: http.MethodPost, Path: to.path},
		header: to.header, body: []byte(body),
	}
	x.setRequest(r.secrets.ScrubValue(body.Canonical()))
	x.aim(to.provider, to.upstream, to.path)
	if to.provider.Name == wire.Bedrock && to.header.Get("Authorization") == "" {
		x.sign = awsSigner(r.env, r.env.Region())
	}
	call := s.callModel(ctx, x)
	if call.Error != "" {
		return call, cmp.Or(context.Cause(ctx), errors.New(describeFailure(&call)))
	}
	return call, nil
}

func parseEnv(pairs []string) wire.Env {
	env := make(wire.Env, len(pairs))
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}
