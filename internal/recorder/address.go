package recorder

import (
	"net"
	"net/url"
	"slices"
	"strings"
)

const localhost = "localhost"

// parseWebURL returns nil for anything but an http or https URL.
func parseWebURL(text string) *url.URL {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil
	}
	return parsed
}

func origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

func hostAndPort(address *url.URL) string {
	port := address.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[address.Scheme]
	}
	return net.JoinHostPort(address.Hostname(), port)
}

// splitHost reads name or name:port. Every spelling of this machine becomes localhost.
func splitHost(hostPort string) (host, port string) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if ip := net.ParseIP(host); ip.IsLoopback() || ip.IsUnspecified() {
		host = localhost
	}
	return strings.TrimSuffix(strings.ToLower(host), "."), port
}

func isLoopback(hostPort string) bool {
	host, _ := splitHost(hostPort)
	return host == localhost
}

// hostMatches compares host:port with patterns of the form name, name:port or *.name.
func hostMatches(hostPort string, patterns ...string) bool {
	host, port := splitHost(hostPort)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		name, onlyPort := splitHost(pattern)
		ending, wild := strings.CutPrefix(name, "*")
		return (onlyPort == "" || onlyPort == port) && (name == host || wild && strings.HasSuffix(host, ending))
	})
}

// below returns the part of an address's path that follows a base URL.
func below(base, address *url.URL) (rest string, found bool) {
	if base == nil || !hostMatches(hostAndPort(address), hostAndPort(base)) {
		return "", false
	}
	rest, found = strings.CutPrefix(address.EscapedPath(), strings.TrimRight(base.EscapedPath(), "/"))
	return "/" + strings.TrimPrefix(rest, "/"), found && (rest == "" || rest[0] == '/')
}

// baseOf is a tool's URL, which the process's own environment may give, or nil.
func (l *Line) baseOf(t *tool) *url.URL {
	if t.base != nil || t.via != viaHTTP || t.Env == "" {
		return t.base
	}
	return parseWebURL(l.env[t.Env])
}

// hostsOf lists the patterns of the hosts at which a tool is found.
func (l *Line) hostsOf(t *tool) []string {
	if base := l.baseOf(t); base != nil {
		return append(slices.Clip(t.Host), hostAndPort(base))
	}
	return t.Host
}

// toolAt finds the tool that an address belongs to. The longest URL wins, and any URL wins over a host.
func (l *Line) toolAt(address *url.URL) (found *tool) {
	longest := -1
	for _, t := range l.recorder.tools.all {
		base := l.baseOf(t)
		if _, under := below(base, address); under && len(base.Path) > longest {
			found, longest = t, len(base.Path)
		} else if found == nil && hostMatches(hostAndPort(address), t.Host...) {
			found = t
		}
	}
	return found
}

// storedPath is an address without what may differ between machines and says nothing within the tool.
func (l *Line) storedPath(t *tool, address *url.URL) string {
	if rest, under := below(l.baseOf(t), address); under {
		return rest
	}
	path := "/" + strings.TrimPrefix(address.EscapedPath(), "/")
	if address.Host != "" && (len(t.Host) > 1 || len(t.Host) == 1 && strings.HasPrefix(t.Host[0], "*")) {
		return "//" + address.Hostname() + path
	}
	return path
}
