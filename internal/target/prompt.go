package target

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

func init() {
	register(kind{
		name:    "prompt",
		summary: "A Jinja template to send to `model`: text, a file's path, or a list of chat messages.",
		shapes:  []any{"", messageSpec{}, []messageSpec{}},
		settings: []spec.Key{
			{Name: "model", Summary: "The model that answers a prompt, as PROVIDER:NAME.", Shapes: []any{""}},
			{Name: "system", Summary: "A system message to put before a prompt, written as the prompt is.", Shapes: []any{""}},
			{Name: "temperature", Summary: "Short for the same key under settings.", Shapes: []any{0.0}},
			{Name: "max_tokens", Summary: "Short for the same key under settings.", Shapes: []any{0}},
			{Name: "settings", Summary: "Settings sent to the model with a prompt, such as temperature.", Shapes: []any{map[string]any{}}},
			{Name: "schema", Summary: "A JSON Schema that the model's answer to a prompt must follow.", Shapes: []any{map[string]any{}}},
		},
		open: openPrompt,
	})
}

type messageSpec struct {
	Role    string `json:"role" doc:"system, developer, user (the default) or assistant."`
	Content string `json:"content" doc:"The template."`
	File    string `json:"file" doc:"A file that holds the template."`
}

type message struct {
	role     string
	template *template
	node     spec.Node
}

type prompt struct {
	system    *System
	messages  []message
	usesFiles bool
	modelName string
	model     wire.Model
	request   wire.Prompt // all but the messages
}

func openPrompt(system *System, value spec.Node) (runner, error) {
	target := system.env.Suite.Target
	p := &prompt{system: system, modelName: target.Get("model").Value.Text()}
	if !target.Get("model").Present() {
		return nil, value.Errorf("a prompt needs a model beside it, such as `model: openai:gpt-5-mini`")
	}
	var err error
	if p.model, err = wire.ParseModel(p.modelName); err != nil {
		return nil, target.Get("model").Errorf("%v", err)
	}
	if schema := target.Get("schema"); schema.Present() {
		if p.request.Schema = schema.Value; !schema.Value.IsObject() {
			return nil, schema.Errorf("schema needs a JSON Schema, written in place")
		}
	}
	if len(value.Items()) == 0 {
		return nil, value.Errorf("a prompt needs at least one message")
	}
	return p, errors.Join(p.addMessages(target.Get("system"), "system"), p.addMessages(value, "user"), p.readSettings(target))
}

func (p *prompt) addMessages(list spec.Node, defaultRole string) error {
	for _, item := range list.Items() {
		message, err := p.system.readMessage(item, defaultRole)
		if err != nil {
			return err
		}
		p.messages = append(p.messages, message)
		p.usesFiles = p.usesFiles || strings.Contains(message.template.source, "files")
	}
	return nil
}

func (p *prompt) readSettings(target spec.Node) error {
	settings := map[string]record.Value{}
	if err := target.Get("settings").Decode(&settings); err != nil {
		return err
	}
	for _, name := range []string{"temperature", "max_tokens"} {
		short := target.Get(name)
		if !short.Present() {
			continue
		}
		if settings[name] != "" {
			return short.Errorf("%s is also under settings: keep one", name)
		}
		if _, isNumber := short.Value.Float(); !isNumber {
			return short.Errorf("%s needs a number, not %s", name, record.Clip(string(short.Value), 40))
		}
		settings[name] = short.Value
	}
	p.request.Settings = settings
	return nil
}

// textOrFile reads a bare string. Sending a file's name to the model in place of the file is never what was meant.
func (s *System) textOrFile(text string) messageSpec {
	name, marked := strings.CutPrefix(text, "file://")
	if info, err := os.Stat(s.resolve(name)); marked || err == nil && !info.IsDir() && filepath.Ext(name) != "" {
		return messageSpec{File: name}
	}
	return messageSpec{Content: text}
}

func (s *System) readMessage(node spec.Node, defaultRole string) (message, error) {
	written := s.textOrFile(node.Value.Text())
	if node.Value.IsObject() {
		if written = (messageSpec{}); strings.HasPrefix(string(node.Value), `{"{`) {
			return message{}, node.Errorf("put quotes around a template that starts with {{")
		}
		if err := node.Decode(&written); err != nil {
			return message{}, err
		}
	}
	role, roles := cmp.Or(written.Role, defaultRole), []string{"system", "developer", "user", "assistant"}
	if !slices.Contains(roles, role) {
		return message{}, node.Get("role").Errorf("unknown role %q: %s", role, spec.Suggest(role, roles))
	}
	if (written.File == "") == (written.Content == "") {
		return message{}, node.Errorf("a message needs either content or a file")
	}
	if written.File != "" {
		content, err := os.ReadFile(s.resolve(written.File))
		if err != nil {
			return message{}, node.Get("file").Errorf("%v", err)
		}
		if written.Content, err = textOfFile(content); err != nil {
			return message{}, node.Get("file").Errorf("%s %v", written.File, err)
		}
	}
	compiled, err := compileTemplate(written.Content)
	if err != nil {
		return message{}, node.Errorf("%v", err)
	}
	return message{role, compiled, node}, nil
}

func textOfFile(content []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || !utf8.Valid(text) {
		return "", errors.New("is not UTF-8 text: save it as UTF-8")
	}
	return string(text), nil
}

func (p *prompt) render(a *attempt) ([]wire.Message, error) {
	// A conversation with no input of its own opens through the template.
	input, later := a.Case.Input, a.messages
	if opens := slices.ContainsFunc(p.messages, func(m message) bool { return m.role == "user" }); opens && input == "" && len(later) > 0 {
		input, later = later[0].Content, later[1:]
	}
	variables := a.scope(input)
	if p.usesFiles && variables["files"] == "" {
		texts := map[string]string{}
		for _, file := range a.Case.Files {
			content, err := p.system.env.Blobs.Get(file.Hash)
			if err != nil {
				return nil, err
			}
			if text, err := textOfFile(content); err == nil {
				texts[file.Name] = text
			}
		}
		variables["files"] = record.ValueOf(texts)
	}
	rendered := make([]wire.Message, len(p.messages))
	for i, message := range p.messages {
		content, err := message.template.render(variables)
		if err != nil {
			return nil, message.node.Errorf("%v", err)
		}
		rendered[i] = wire.Message{Role: message.role, Content: content}
	}
	for _, message := range later {
		rendered = append(rendered, wire.Message{Role: message.Role, Content: message.Content.Text()})
	}
	return rendered, nil
}

func (p *prompt) validate(cases []*record.Case) error {
	return validateEach(p.system, cases, func(a *attempt) error {
		_, err := p.render(a)
		return err
	})
}

func (p *prompt) ask(ctx context.Context, a *attempt) (_ record.Value, err error) {
	request := p.request
	if request.Messages, err = p.render(a); err != nil {
		return "", err
	}
	body, err := p.model.Body(request)
	if err != nil {
		return "", fault(p.system.env.Suite.Target.Errorf("%v", err))
	}
	call, err := a.session.Send(ctx, "", p.modelName, wire.Chat, body)
	if err != nil {
		return "", err
	}
	return record.String(call.Text), nil
}

func (p *prompt) admit(context.Context, *attempt) (seat, error) { return p, nil }
func (p *prompt) release(context.Context, *attempt)             {}
func (p *prompt) close()                                        {}
