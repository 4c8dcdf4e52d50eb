package recorder

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"holdfast/internal/price"
	"holdfast/internal/spec"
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

// Tool is one entry under `tools:`. With none of host, url, mcp and env, it is a function inside the app.
type Tool struct {
	Role  string            `json:"role" doc:"frozen (someone else's; replayed), under_test (ours; always runs) or side_effects (only stubbed or replayed)."`
	Host  []string          `json:"host" doc:"Hosts whose HTTP and HTTPS calls are this tool's: name, name:port or *.name."`
	URL   string            `json:"url" doc:"The tool's base URL."`
	MCP   spec.Node         `json:"mcp" doc:"An MCP server: its command, as a list, or its URL."`
	Env   string            `json:"env" doc:"The variable from which the app reads the tool's URL or command."`
	Roles map[string]string `json:"roles" doc:"Other roles for some of an MCP server's tools, by name, or for some HTTP methods."`

	Hosts   []string  `json:"hosts" doc:"The same as host."`
	Command spec.Node `json:"command" doc:"The same as mcp."`
	Name    string    `json:"name" doc:"The tool's name, when tools is a list."`
}

// Keys describes the suite's sections that belong to the recorder.
func Keys() []spec.Key {
	return []spec.Key{
		{Name: "tools", Summary: "The tools that the system calls, by name, each with its role.", Shapes: []any{map[string]Tool{}, map[string]string{}, []Tool{}}},
		{Name: "allow_hosts", Summary: "Hosts that the system may reach, unrecorded, even in replay.", Shapes: []any{[]string{}}},
		{Name: "prices", Summary: "Prices by model, in dollars a million tokens, in place of the built-in ones.", Shapes: []any{price.Overrides{}}},
	}
}

type tool struct {
	Tool
	via  string
	base *url.URL // nil unless it has a URL
	argv []string // of an MCP server on stdio
}

// roleOf is the role of one of an MCP server's tools, or of an HTTP method.
func (t *tool) roleOf(part string) string { return cmp.Or(t.Roles[part], t.Role) }

type toolbox struct {
	all     []*tool
	allowed []string
}

func (box toolbox) named(name string) *tool {
	for _, t := range box.all {
		if t.Name == name {
			return t
		}
	}
	return nil
}

var roles = []string{Frozen, UnderTest, SideEffects}

func readTools(section, allowHosts spec.Node) (box toolbox, err error) {
	faults := []error{allowHosts.Decode(&box.allowed), checkHosts(allowHosts)}
	entries := section.Members()
	if !section.Value.IsObject() {
		for _, item := range section.Items() {
			entries = append(entries, spec.Member{Node: item})
		}
	}
	for _, entry := range entries {
		t, err := readTool(entry)
		if err == nil && box.named(t.Name) != nil {
			err = entry.Errorf("two tools are named %s", t.Name)
		}
		if faults = append(faults, err); err == nil {
			box.all = append(box.all, t)
		}
	}
	return box, errors.Join(faults...)
}

func readTool(entry spec.Member) (*tool, error) {
	t, role := &tool{}, entry.Get("role")
	if entry.Key != "" && entry.Value.IsString() {
		t.Role, role = entry.Value.Text(), entry.Node
	} else if err := entry.Decode(&t.Tool); err != nil {
		return nil, err
	}
	t.Host = append(t.Host, t.Hosts...)
	if t.Name = cmp.Or(entry.Key, t.Name); t.Name == "" && len(t.Host) > 0 {
		t.Name = t.Host[0]
	}
	if named, _ := regexp.MatchString(`^[\w*][\w.:-]*$`, t.Name); !named {
		return nil, entry.Errorf("a tool needs a name of letters, digits, _, . and -, not %q", t.Name)
	}
	if t.Role == "" {
		return nil, entry.Errorf("tool %s needs a role: frozen (someone else's), under_test (yours) or side_effects", t.Name)
	}
	for _, role := range append(entry.Get("roles").Members(), spec.Member{Node: role}) {
		if !slices.Contains(roles, role.Value.Text()) {
			return nil, role.Errorf("unknown role %q: %s", role.Value.Text(), spec.Suggest(role.Value.Text(), roles))
		}
	}
	if err := t.readAddress(entry.Node); err != nil {
		return nil, err
	}
	return t, errors.Join(t.checkParts(entry.Get("roles")), checkHosts(entry.Get("host")), checkHosts(entry.Get("hosts")))
}

// readAddress works out how the tool is reached.
func (t *tool) readAddress(node spec.Node) error {
	server, address := t.MCP, node.Get("url")
	if !server.Present() {
		server = t.Command
	}
	switch {
	case server.Present() && (t.URL != "" || len(t.Host) > 0):
		return node.Errorf("tool %s has mcp, so it takes no url or host", t.Name)
	case server.Present():
		if inner := server.Members(); len(inner) == 1 && (inner[0].Key == "command" || inner[0].Key == "url") {
			server = inner[0].Node
		}
		if t.via = viaMCP; !server.Value.IsString() || !strings.Contains(server.Value.Text(), "://") {
			return t.readCommand(server)
		}
		address = server
	case t.URL != "" || len(t.Host) > 0 || t.Env != "":
		t.via = viaHTTP
	case strings.ContainsAny(t.Name, ".:"):
		t.via, t.Host = viaHTTP, []string{t.Name}
	default:
		t.via = viaFunction
	}
	if t.base = parseWebURL(address.Value.Text()); t.base == nil && address.Present() {
		return address.Errorf("tool %s needs a URL that starts with http:// or https://", t.Name)
	}
	return nil
}

func (t *tool) readCommand(command spec.Node) error {
	if err := command.Decode(&t.argv); err != nil {
		return err
	}
	if len(t.argv) == 0 || t.argv[0] == "" {
		return command.Errorf("mcp needs the server's command or URL")
	}
	if !command.Value.IsList() && strings.Contains(t.argv[0], " ") {
		return command.Errorf("write the command as a list: [%s]", strings.Join(strings.Fields(t.argv[0]), ", "))
	}
	return nil
}

// checkParts refuses a role that could never apply, since it may be all that holds back a side effect.
func (t *tool) checkParts(parts spec.Node) error {
	methods := []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	for _, part := range parts.Members() {
		if t.via == viaFunction {
			return parts.Errorf("tool %s is a function, which has one role", t.Name)
		}
		if t.via == viaHTTP && !slices.Contains(methods, part.Key) {
			return part.Errorf("unknown HTTP method %q: %s", part.Key, spec.Suggest(strings.ToUpper(part.Key), methods))
		}
	}
	return nil
}

func checkHosts(hosts spec.Node) error {
	for _, host := range hosts.Items() {
		if name := host.Value.Text(); name == "" || strings.ContainsAny(name, "/@ ") || strings.Contains(name[1:], "*") {
			return host.Errorf("expected a host such as api.example.com, api.example.com:8443 or *.example.com, not %q", name)
		}
	}
	return nil
}
