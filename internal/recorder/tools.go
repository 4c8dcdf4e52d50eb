package recorder

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"holdfast/internal/price"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// The roles of a tool.
const (
	Frozen      = "frozen"       // someone else's: replayed
	UnderTest   = "under_test"   // ours: runs for real in every pass
	SideEffects = "side_effects" // only ever stubbed or replayed, unless allowed
)

// The ways to reach a tool, as stored in a call's Provider.
const (
	viaHTTP     = "http"
	viaMCP      = "mcp"
	viaFunction = "function"
)

// Tool is one entry under `tools:`. With none of host, url and mcp, it is a function inside the app.
type Tool struct {
	Role  string            `json:"role" doc:"frozen (someone else's; replayed), under_test (ours; always runs) or side_effects (only stubbed or replayed)."`
	Host  []string          `json:"host" doc:"Hosts whose HTTP and HTTPS calls are this tool's: name, name:port or *.name."`
	URL   string            `json:"url" doc:"The tool's base URL."`
	MCP   []string          `json:"mcp" doc:"An MCP server: its command, as a list, or its URL."`
	Env   string            `json:"env" doc:"The variable from which the app reads the tool's URL or command."`
	Roles map[string]string `json:"roles" doc:"Other roles for some of an MCP server's tools, by name, or for some HTTP methods."`
}

// Keys describes the suite's sections that belong to the recorder.
func Keys() []spec.Key {
	return []spec.Key{
		{Name: "tools", Summary: "The tools that the system calls, by name, each with its role.", Shapes: []any{map[string]Tool{}}},
		{Name: "allow_hosts", Summary: "Hosts that the system may reach, unrecorded, even in replay.", Shapes: []any{[]string{}}},
		{Name: "prices", Summary: "Prices by model, in dollars a million tokens, in place of the built-in ones.", Shapes: []any{price.Overrides{}}},
	}
}

type tool struct {
	Tool
	name string
	via  string
	base *url.URL // nil unless it has a URL
}

type toolbox struct {
	all     []*tool
	allowed []string
}

var roles = []string{Frozen, UnderTest, SideEffects}

func readTools(section, allowHosts spec.Node) (box toolbox, err error) {
	faults := []error{section.Decode(new(map[string]spec.Node)), allowHosts.Decode(&box.allowed)}
	for _, member := range section.Members() {
		t := &tool{name: member.Key}
		if err := member.Decode(&t.Tool); err != nil {
			faults = append(faults, err)
			continue
		}
		faults = append(faults, t.check(member.Node))
		box.all = append(box.all, t)
	}
	return box, errors.Join(append(faults, checkHosts(allowHosts))...)
}

func checkHosts(hosts spec.Node) error {
	for _, host := range hosts.Items() {
		if name := host.Value.Text(); name == "" || strings.ContainsAny(name, "/@ ") || strings.Contains(name[1:], "*") {
			return host.Errorf("expected a host such as api.example.com, api.example.com:8443 or *.example.com, not %q", name)
		}
	}
	return nil
}

func (t *tool) check(node spec.Node) error {
	if named, _ := regexp.MatchString(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`, t.name); !named {
		return node.Errorf("a tool's name may hold only letters, digits, _, . and -, unlike %q", t.name)
	}
	if t.Role == "" {
		return node.Errorf("tool %s needs a role: frozen (someone else's), under_test (yours) or side_effects", t.name)
	}
	for _, role := range append(node.Get("roles").Members(), spec.Member{Node: node.Get("role")}) {
		if !slices.Contains(roles, role.Value.Text()) {
			return role.Errorf("unknown role %q: %s", role.Value.Text(), spec.Suggest(role.Value.Text(), roles))
		}
	}
	address := node.Get("url")
	switch {
	case t.MCP != nil && (t.URL != "" || t.Host != nil):
		return node.Errorf("tool %s has mcp, so it takes no url or host", t.name)
	case t.MCP != nil && (len(t.MCP) == 0 || t.MCP[0] == ""):
		return node.Get("mcp").Errorf("mcp needs the server's command or URL")
	case t.MCP != nil:
		if t.via = viaMCP; len(t.MCP) == 1 && strings.Contains(t.MCP[0], "://") {
			t.URL, t.MCP, address = t.MCP[0], nil, node.Get("mcp")
		} else if !node.Get("mcp").Value.IsList() && strings.Contains(t.MCP[0], " ") {
			return node.Get("mcp").Errorf("write the command as a list: [%s]", strings.Join(strings.Fields(t.MCP[0]), ", "))
		}
	case t.URL != "" || t.Host != nil || t.Env != "":
		t.via = viaHTTP
	default:
		t.via = viaFunction
	}
	if t.URL != "" {
		if t.base, _ = url.Parse(t.URL); t.base == nil || t.base.Host == "" || t.base.Scheme != "http" && t.base.Scheme != "https" {
			return address.Errorf("tool %s needs a URL that starts with http:// or https://", t.name)
		}
	}
	return checkHosts(node.Get("host"))
}

func (box toolbox) named(name string) *tool {
	for _, t := range box.all {
		if t.name == name {
			return t
		}
	}
	return nil
}

// hostMatches compares host:port with name, name:port or *.name.
func hostMatches(patterns []string, hostPort string) bool {
	hostPort = strings.ToLower(hostPort)
	host, _, _ := net.SplitHostPort(hostPort)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ending, wild := strings.CutPrefix(strings.ToLower(pattern), "*")
		return ending == host || ending == hostPort || wild && (strings.HasSuffix(host, ending) || strings.HasSuffix(hostPort, ending))
	})
}

type pendingCall struct{}

func (l *Line) addToolVariables(wire.Env) {}
