package target

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

var (
	variableUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)\}`) })
	secretName  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)auth|key|token|secret|cookie|password|signature`)
	})
)

// requestTemplate makes each request. A case's text is escaped for the place where it lands.
type requestTemplate struct {
	method  string
	url     *lineTemplate
	headers map[string]*lineTemplate
	body    func(scope) (record.Value, error) // nil to send the input
	rawBody bool                              // the body is one template, sent as it renders
}

// lineTemplate is a URL or a header: text, ${NAME} from the environment and {{ name }} from the case.
type lineTemplate struct {
	*template
	node spec.Node
}

func compileRequest(written httpSpec) (request *requestTemplate, err error) {
	request = &requestTemplate{method: strings.ToUpper(cmp.Or(written.Method, http.MethodPost)), headers: map[string]*lineTemplate{}}
	if !written.URL.Present() {
		return nil, written.URL.Errorf("http needs a url, such as http://127.0.0.1:8000/answer")
	}
	if request.url, err = compileLine(written.URL); err != nil {
		return nil, err
	}
	if err := written.Headers.Decode(&map[string]string{}); err != nil {
		return nil, err
	}
	for _, header := range written.Headers.Members() {
		if request.headers[header.Key], err = compileLine(header.Node); err != nil {
			return nil, err
		}
	}
	if body := written.Body; body.Present() {
		if parsed := body.Value.Parsed(); parsed.IsObject() || parsed.IsList() {
			body.Value = parsed
		}
		request.rawBody = body.Value.IsString()
		request.body, err = compileBody(body)
	}
	return request, err
}

func compileLine(node spec.Node) (*lineTemplate, error) {
	compiled, err := compileTemplate(node.Value.Text())
	if err == nil && compiled.plain == nil {
		err = errors.New("a url or a header takes only plain variables, such as {{ input.id }}, and escapes them itself")
	}
	if err != nil {
		return nil, node.Errorf("%v", err)
	}
	return &lineTemplate{compiled, node}, nil
}

func (l *lineTemplate) expand(variables scope, lookup, escape func(string) string) (text string, err error) {
	for _, piece := range l.plain {
		if piece.keys == nil {
			text += variableUse().ReplaceAllStringFunc(piece.text, func(use string) string {
				name := use[2 : len(use)-1]
				if lookup(name) == "" {
					err = l.node.Errorf("%s is not set: export it, or give it under `env`", name)
				}
				return lookup(name)
			})
		} else if value := variables.lookup(piece.keys); value != "" {
			text += escape(value.Text())
		} else {
			return "", l.node.Errorf("unknown variable %q in the template", strings.Join(piece.keys, "."))
		}
	}
	return text, err
}

// escapeInURL suits a path and a query alike.
func escapeInURL(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.ReplaceAll(text, ".", "%2E")
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// compileBody renders only the strings of a JSON value, so that no case can change its shape.
func compileBody(node spec.Node) (func(scope) (record.Value, error), error) {
	if node.Value.IsString() {
		compiled, err := compileTemplate(node.Value.Text())
		return func(variables scope) (record.Value, error) {
			value, err := compiled.renderValue(variables)
			return value, node.Wrap(err)
		}, node.Wrap(err)
	}
	members := node.Members()
	if node.Value.IsList() {
		for _, item := range node.Items() {
			members = append(members, spec.Member{Node: item})
		}
	}
	parts := make([]func(scope) (record.Value, error), len(members))
	var faults []error
	for i, member := range members {
		part, err := compileBody(member.Node)
		parts[i], faults = part, append(faults, err)
	}
	return func(variables scope) (_ record.Value, err error) {
		values, rendered := make([]record.Value, len(parts)), make([]spec.Member, len(parts))
		for i, part := range parts {
			if values[i], err = part(variables); err != nil {
				return "", err
			}
			rendered[i].Key, rendered[i].Value = members[i].Key, values[i]
		}
		if node.Value.IsObject() {
			return spec.Object(rendered), nil
		} else if node.Value.IsList() {
			return record.ValueOf(values), nil
		}
		return node.Value, nil
	}, errors.Join(faults...)
}

func (t *requestTemplate) address(variables scope, lookup func(string) string) (*url.URL, error) {
	text, err := t.url.expand(variables, lookup, escapeInURL)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, t.url.node.Errorf("url needs a whole address, such as http://127.0.0.1:8000/answer")
	}
	return address, nil
}

func (t *requestTemplate) build(ctx context.Context, a *attempt, lookup func(string) string) (*http.Request, error) {
	variables, header := a.scope(a.input), http.Header{}
	address, err := t.address(variables, lookup)
	if err != nil {
		return nil, err
	}
	for name, line := range t.headers {
		value, err := line.expand(variables, lookup, headerSafe)
		if err != nil {
			return nil, err
		}
		header.Set(name, strings.TrimSpace(value))
	}
	body, err := t.encodeBody(variables, header)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, t.method, address.String(), strings.NewReader(body))
	if err != nil {
		return nil, t.url.node.Wrap(err)
	}
	request.Header, request.Host = header, header.Get("Host")
	return request, nil
}

func (t *requestTemplate) encodeBody(variables scope, header http.Header) (_ string, err error) {
	body, mediaType := variables["input"], header.Get("Content-Type")
	if t.body != nil {
		if body, err = t.body(variables); err != nil {
			return "", err
		}
	} else if t.method == http.MethodGet {
		return "", nil
	}
	switch {
	case strings.HasPrefix(mediaType, "application/x-www-form-urlencoded") && body.IsObject():
		form := url.Values{}
		for _, member := range (spec.Node{Value: body}).Members() {
			form.Set(member.Key, member.Value.Text())
		}
		return form.Encode(), nil
	case strings.Contains(mediaType, "json") && !t.rawBody:
		return string(body), nil
	case mediaType == "" && (!body.IsString() || t.rawBody && body.Parsed().IsObject()):
		header.Set("Content-Type", "application/json")
	case mediaType == "":
		header.Set("Content-Type", "text/plain; charset=utf-8")
	}
	return body.Text(), nil
}

// noteSecrets tells the recorder about the credentials in the headers and the address, wherever they came from.
func (t *requestTemplate) noteSecrets(system *System, caseEnv map[string]string) {
	note := func(name, value string) {
		value = variableUse().ReplaceAllStringFunc(value, func(use string) string { return system.variable(caseEnv, use[2:len(use)-1]) })
		if words := strings.Fields(value); secretName().MatchString(name) && len(words) > 0 && !strings.Contains(value, "{{") {
			system.env.Recorder.AddSecret(name, words[len(words)-1])
		}
	}
	for name, line := range t.headers {
		note(name, line.source)
	}
	address, query, _ := strings.Cut(t.url.source, "?")
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		note(name, value)
	}
	if login, _, found := strings.Cut(address, "@"); found {
		note("password", login[strings.LastIndexByte(login, ':')+1:])
	}
}
