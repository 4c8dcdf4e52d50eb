package recorder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/wire"
)

// readDotEnv reads the .env file beside the suite. An app that loads it keeps the address that we set in place of the
// file's, so without this its calls and its key would go to the wrong provider.
func (r *Recorder) readDotEnv() error {
	content, err := os.ReadFile(filepath.Join(r.config.Dir, ".env"))
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(content)) // it is read as far as it goes
	written := parseDotEnv(text)
	r.secrets.AddEnvironment(written)
	r.dotEnv = wire.Env{}
	for _, provider := range wire.Providers {
		for _, name := range slices.Concat(provider.URLVars, provider.KeyVars) {
			r.dotEnv[name] = written[name]
		}
	}
	for _, t := range r.tools.all {
		r.dotEnv[t.Env] = written[t.Env]
	}
	fillIn(r.env, r.dotEnv)
	return nil
}

func parseDotEnv(content string) wire.Env {
	env := wire.Env{}
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, assigned := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if !assigned || strings.HasPrefix(name, "#") {
			continue
		}
		if value = strings.TrimSpace(value); strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(value, " #")
		}
		env[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return env
}

// fillIn adds the defaults that env lacks.
func fillIn(env, defaults wire.Env) {
	for name, value := range defaults {
		if _, set := env[name]; !set && value != "" {
			env[name] = value
		}
	}
}
