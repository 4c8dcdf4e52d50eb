package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"holdfast/internal/routing"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

func init() {
	registerSection(spec.Key{
		Name:    "labels",
		Summary: "A router's classes, each with a name, domain, description and fallback type; or the file that lists them.",
		Shapes:  []any{"", []any{}, map[string]any{}},
	})
}

type labelEntry struct {
	Name        string `json:"name"`
	Domain      string `json:"domain"`
	Description string `json:"description"`
	Fallback    string `json:"fallback"`
	// FallbackType is Fallback as a spreadsheet's heading would have it.
	FallbackType string `json:"fallback_type"`
}

// routeNames gives the classes that are always available.
type routeNames struct {
	Clarify       []string `json:"clarify" doc:"The class, or classes, that ask the user a question. The default is clarify."`
	Fallback      []string `json:"fallback" doc:"The class, or classes, that decline. The default is fallback."`
	Informational []string `json:"informational" doc:"Other classes that need no place on the shortlist."`

	Labels spec.Node `json:"labels" doc:"In place of the suite's labels."`
}

func (n routeNames) catalog(env *Env) (routing.Catalog, error) {
	if !n.Labels.Present() {
		n.Labels = env.Sections["labels"]
	}
	return Shared(env, fmt.Sprintf("labels %q %q %q %s", n.Clarify, n.Fallback, n.Informational, n.Labels.Value), func() (routing.Catalog, error) {
		catalog, err := readLabels(env, n.Labels)
		if err != nil {
			return nil, err
		}
		assign := func(role routing.Role, names []string) {
			if names == nil && role != routing.Informational {
				names = []string{string(role)}
			}
			for _, name := range names {
				label := catalog[name]
				if label.Role = role; role == routing.Fallback && len(names) > 1 {
					label.FallbackType = cmp.Or(label.FallbackType, routing.TypeName(name))
				}
				catalog[name] = label
			}
		}
		assign(routing.Clarify, n.Clarify)
		assign(routing.Fallback, n.Fallback)
		assign(routing.Informational, n.Informational)
		return catalog, nil
	})
}

func readLabels(env *Env, section spec.Node) (routing.Catalog, error) {
	entries, err := listing(env, section, []string{"name", "domain", "description", "fallback", "fallback_type"})
	if err != nil {
		return nil, err
	}
	if section.Present() && len(entries) == 0 {
		return nil, section.Errorf("labels lists no classes")
	}
	catalog, domains := routing.Catalog{}, map[string]string{}
	for _, node := range entries {
		var entry labelEntry
		if err := node.Decode(&entry); err != nil {
			return nil, err
		}
		label := routing.Label{
			Name: strings.TrimSpace(entry.Name), Domain: strings.TrimSpace(entry.Domain), Description: entry.Description,
			FallbackType: fallbackType(cmp.Or(entry.Fallback, entry.FallbackType)),
		}
		// Domains are typed by hand, row after row: the first spelling stands for the rest.
		spelling := cases.Fold().String(norm.NFKC.String(strings.TrimSuffix(label.Domain, ".")))
		domains[spelling] = cmp.Or(domains[spelling], label.Domain)
		if label.Domain = domains[spelling]; label.Name == "" {
			return nil, node.Errorf("each label needs a `name`")
		} else if _, repeated := catalog[label.Name]; repeated {
			return nil, node.Errorf("the label %q is listed twice", label.Name)
		}
		if slices.Contains([]string{"true", "yes", "y", "x", "1"}, label.FallbackType) {
			return nil, node.Errorf("fallback names a type, such as out_of_scope; leave it out for an operation")
		} else if label.FallbackType != "" {
			label.Role = routing.Fallback
		}
		catalog[label.Name] = label
	}
	return catalog, nil
}

// fallbackType is empty for what people put in an operation's row to say that it has none.
func fallbackType(written string) string {
	name := routing.TypeName(written)
	if table.Unknown(written) || slices.Contains([]string{"none", "no", "n", "false", "0", "n/a", "–", "—"}, name) {
		return ""
	}
	return name
}
