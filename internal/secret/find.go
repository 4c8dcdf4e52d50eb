package secret

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
)

var (
	credentialWords = []string{"key", "apikey", "token", "secret", "password", "passwd", "pass", "pwd", "pat", "credential", "credentials", "auth", "authorization", "cookie"}
	// A name with one of these words says where or what a credential is, or is a key of another sort.
	harmlessWords = []string{"file", "path", "dir", "url", "uri", "endpoint", "host", "name", "type", "mode", "method", "sock", "public", "idempotency", "cache", "websocket", "page", "git", "user", "username",
		"sort", "partition", "routing", "limit", "max"}
)

// isCredentialName reads a variable's or header's name, word by word.
func isCredentialName(name string) bool {
	name = strings.ToLower(name)
	credential := strings.HasSuffix(name, "password")
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' || r == '.' }) {
		if slices.Contains(harmlessWords, word) && !strings.HasSuffix(name, "password") && !strings.HasSuffix(name, "secret") && !strings.HasSuffix(name, "api_key") {
			return false
		}
		credential = credential || slices.Contains(credentialWords, word)
	}
	return credential && name != "pwd"
}

// AddEnvironment learns the variables whose names say that they hold credentials, and passwords inside URLs.
func (s *Set) AddEnvironment(env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value := env[name]
		if strings.Contains(value, "://") && strings.ContainsAny(value, "@?") {
			s.addURL(name, value)
		}
		if isCredentialName(name) && !isPath(value) {
			s.Add(name, value)
		}
	}
}

// AddSettings learns the credentials written in a configuration: under a key or after a flag whose name says so, and in URLs.
func (s *Set) AddSettings(settings record.Value) { s.addSetting("", settings.Any()) }

func (s *Set) addSetting(name string, setting any) {
	switch typed := setting.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			s.addSetting(key, typed[key])
		}
	case []any:
		flag := ""
		for _, item := range typed {
			s.addSetting(flag, item)
			word, _ := item.(string)
			if name, value, joined := strings.Cut(word, "="); joined && !strings.ContainsAny(name, " /") {
				s.addSetting(strings.TrimLeft(name, "-"), value)
			}
			if flag = ""; strings.HasPrefix(word, "--") && !strings.Contains(word, "=") {
				flag = word[2:]
			}
		}
	case string:
		if strings.Contains(typed, "://") && !strings.ContainsAny(typed, " {") {
			s.addURL(name, typed)
			return
		}
		name = camelCase().ReplaceAllString(name, "${1}_$2")
		if value := credentialIn(typed); !strings.ContainsAny(value, " {") && !strings.HasPrefix(value, "$") && (name != "key" && name != "token" || looksRandom(value)) {
			s.AddEnvironment(map[string]string{name: value})
		}
	}
}

var camelCase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })

// isPath tells /etc/key.json from a base64 key that starts with a slash.
func isPath(value string) bool {
	return (filepath.IsAbs(value) || strings.HasPrefix(value, "./")) && strings.ContainsAny(value, "._-")
}

// addURL learns the password and the credential parameters of an address.
func (s *Set) addURL(name, address string) {
	_, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	// With its user and the @, even a short password matches nothing else.
	if at := strings.LastIndex(authority, "@"); at > 0 && (strings.Contains(authority[:at], ":") || looksRandom(authority[:at])) {
		s.Add(name+".login", authority[:at+1])
	}
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		s.Add(name+".password", password)
		s.Query(parsed.RawQuery)
	}
}

// AddHeaders learns the credentials that a request carries, wherever the app got them. It returns the names of all the
// secrets in the headers.
func (s *Set) AddHeaders(header http.Header) (names []string) {
	for name, values := range header {
		for _, value := range values {
			if isCredentialName(name) {
				value = credentialIn(value)
				s.Add(strings.ToLower(name), value)
			}
			for _, match := range s.Find(value) {
				names = append(names, match.Name)
			}
		}
	}
	return names
}

// credentialIn takes the scheme off a header's value.
func credentialIn(value string) string {
	scheme, rest, _ := strings.Cut(value, " ")
	switch strings.ToLower(scheme) {
	case "bearer", "token", "apikey", "api-key":
		return rest
	case "basic":
		decoded, _ := base64.StdEncoding.DecodeString(rest)
		user, password, _ := strings.Cut(string(decoded), ":")
		if password == "" {
			return user
		}
		return password
	case "aws4-hmac-sha256":
		id, _, _ := strings.Cut(strings.TrimPrefix(rest, "Credential="), "/")
		return id
	}
	return value
}

const credentialFields = `(?:access|refresh|id|session|auth|authorization|bearer|api)[_-]?token|(?:x-)?api[_-]?key|(?:client|api)[_-]?secret|secret[_-]?(?:access[_-]?)?key|private[_-]?key|client_assertion`

var (
	credentialParameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:` + credentialFields + `|password|secret|appid|subscription-key|sig|signature|assertion|x-amz-(?:signature|credential|security-token))$`)
	})
	credentialMember = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i)"(` + credentialFields + `|token|password)":\s*("(?:[^"\\]|\\.)*")`)
	})
)

// looksRandom tells a credential from the ordinary things that are also called key or token.
func looksRandom(value string) bool {
	return len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
}

// Query returns a URL's query or a form's body with its credentials replaced, sorted by name, and learns them.
func (s *Set) Query(raw string) string {
	if raw == "" {
		return ""
	}
	parameters := strings.Split(raw, "&")
	for i, parameter := range parameters {
		name, escaped, _ := strings.Cut(parameter, "=")
		value, _ := url.QueryUnescape(escaped)
		// In replay the app holds a token's placeholder, and sends that.
		if strings.HasPrefix(value, opening) || credentialParameter().MatchString(name) || (name == "key" || name == "token") && looksRandom(value) {
			s.Add(name, value)
			parameters[i] = name + "=" + Placeholder(name)
		}
	}
	slices.SortStableFunc(parameters, func(a, b string) int {
		a, _, _ = strings.Cut(a, "=")
		b, _, _ = strings.Cut(b, "=")
		return strings.Compare(a, b)
	})
	return s.Scrub(strings.Join(parameters, "&"))
}

// AddMembers learns the credentials in JSON such as a token request or response, by the names of their keys.
func (s *Set) AddMembers(body string) {
	for before, rest, found := strings.Cut(body, `":`); found; before, rest, found = strings.Cut(rest, `":`) {
		key := before[strings.LastIndexByte(before, '"')+1:]
		// The pattern is slow, and every request comes this way.
		if len(key) == len(before) || !slices.ContainsFunc(credentialEndings, func(end string) bool { return strings.EqualFold(key[max(len(key)-len(end), 0):], end) }) {
			continue
		}
		if match := credentialMember().FindStringSubmatch(body[len(body)-len(rest)-len(key)-len(`"":`):]); match != nil {
			if value := record.Value(match[2]).Text(); !strings.EqualFold(key, "token") || looksRandom(value) {
				s.Add(key, value)
			}
		}
	}
}

var credentialEndings = []string{"token", "key", "secret", "password", "assertion"}
