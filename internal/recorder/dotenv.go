package recorder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"holdfast/internal/repo"
	"holdfast/internal/wire"
)

// readDotEnv reads the .env files in and above the suite's folder, the nearest first. An app that loads one keeps the
// address that we set in place of the file's, so without this its calls and its key would go to the wrong provider.
func (r *Recorder) readDotEnv() error {
	written := wire.Env{}
	for _, folder := range repo.Folders(r.config.Dir) {
		for _, name := range []string{".env.local", ".env"} {
			content, err := os.ReadFile(filepath.Join(folder, name))
			if errors.Is(err, fs.ErrPermission) {
				return err
			}
			text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(content)) // it is read as far as it goes
			found := parseDotEnv(text, r.env)
			r.secrets.AddEnvironment(found)
			fillIn(written, found)
		}
	}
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

var variableUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`) })

// parseDotEnv expands ${NAME} and ${NAME:-default}, except within single quotes.
func parseDotEnv(content string, outer wire.Env) wire.Env {
	env := wire.Env{}
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, assigned := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if !assigned || strings.HasPrefix(name, "#") {
			continue
		}
		value = strings.TrimSpace(value)
		literal := strings.HasPrefix(value, "'")
		if literal || strings.HasPrefix(value, `"`) {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else {
			value, _, _ = strings.Cut(value, " #")
		}
		if !literal {
			value = variableUse().ReplaceAllStringFunc(value, func(use string) string {
				parts := variableUse().FindStringSubmatch(use)
				return cmp.Or(outer[parts[1]], env[parts[1]], parts[2])
			})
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
