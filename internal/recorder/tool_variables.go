package recorder

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// addProxyVariables sends the process's web traffic through the recorder, and has it trust the run's authority.
func (l *Line) addProxyVariables() (err error) {
	env, box := l.changes, l.recorder.tools
	// The process's own exceptions would hide tools from us. They apply when we pass a call on.
	direct, local := "localhost,127.0.0.1,::1", l.hasLocalTools()
	if local {
		direct = l.server
	}
	proxy := "http://holdfast:" + l.token + "@" + l.server
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": direct} {
		env[name], env[strings.ToLower(name)] = value, value
	}
	env["NODE_USE_ENV_PROXY"] = "1"

	// When nothing may leave, the process needs no public roots, and many clients start much sooner without them.
	sealed := l.mode == Replay && len(box.allowed) == 0 && !slices.ContainsFunc(box.all, l.mayRun)
	for _, name := range bundleVars {
		others := trust{file: l.env[name], public: l.env[name] == "" && name != nodeBundleVar && !sealed, onlyLocal: sealed}
		if env[name], err = l.recorder.authority.bundle(others); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(box.all, func(t *tool) bool { return len(l.hostsOf(t)) > 0 }) {
		return l.addJavaOptions(local)
	}
	return nil
}

func (l *Line) hasLocalTools() bool {
	return slices.ContainsFunc(l.recorder.tools.all, func(t *tool) bool { return slices.ContainsFunc(l.hostsOf(t), isLoopback) })
}

// addToolVariables points at the recorder the variables that hold a tool's URL or command.
func (l *Line) addToolVariables() (err error) {
	for _, t := range l.recorder.tools.all {
		switch {
		case t.argv != nil:
			err = l.addShimVariables(t)
		case t.Env != "":
			l.changes[t.Env], err = l.openDoor(t, cmp.Or(l.baseOf(t), new(url.URL)))
		}
		if err != nil {
			return err
		}
	}
	if !l.hasLocalTools() {
		return nil
	}
	// Go and many other clients never use a proxy for this machine.
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		address := parseWebURL(l.env[name])
		if _, changed := l.changes[name]; changed || address == nil || !isLoopback(address.Host) || !l.claims(hostAndPort(address)) {
			continue
		}
		if l.changes[name], err = l.openDoor(nil, address); err != nil {
			return err
		}
	}
	return nil
}

// openDoor returns a URL that stands in for another. It has a port of its own and the same path, so that it survives
// being joined with an absolute path. Requests that fit no tool's address belong to t, which may be nil.
func (l *Line) openDoor(t *tool, to *url.URL) (string, error) {
	address, err := listen(l.life, func(w http.ResponseWriter, request *http.Request) {
		request.URL.Scheme, request.URL.Host = to.Scheme, to.Host
		l.serveAddressed(w, request, t)
	})
	door := *to
	door.Scheme, door.Host = "http", address
	l.doors = append(l.doors, address)
	return door.String(), err
}
