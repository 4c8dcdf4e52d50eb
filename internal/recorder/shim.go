package recorder

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

const recorderVar = "HOLDFAST_RECORDER"

// MCP clients give a server almost none of their environment, but they do give it PATH. So the recorder's port and token
// also travel there, as a folder that does not exist.
const pathMarker = "/holdfast-recorder/"

// addShimVariables lets the app start `holdfast mcp NAME` in place of a server.
func (l *Line) addShimVariables(t *tool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	_, port := splitHost(l.server)
	l.changes["PATH"] = strings.Join([]string{l.env["PATH"], filepath.Dir(program), pathMarker + port + "/" + l.token}, string(filepath.ListSeparator))
	if program = filepath.ToSlash(program); strings.ContainsAny(program, ` '"`) {
		program = "'" + strings.ReplaceAll(program, "'", `'"'"'`) + "'"
	}
	if t.Env != "" {
		l.changes[t.Env] = program + " mcp " + t.Name + " --recorder " + l.address()
	}
	return nil
}

func inheritedAddress() string {
	address := ""
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if rest, marked := strings.CutPrefix(folder, pathMarker); marked {
			address = "http://127.0.0.1:" + rest
		}
	}
	return cmp.Or(os.Getenv(recorderVar), address)
}

// Shim joins an app's MCP client to the recorder of the run that started the app. address may be empty.
func Shim(ctx context.Context, address, name string, stdin io.Reader, stdout io.Writer) error {
	recorder := parseWebURL(cmp.Or(address, inheritedAddress()))
	if recorder == nil {
		return errors.New("`holdfast mcp` is for an app to start, during `holdfast run` or `holdfast gate`; elsewhere, start the server itself")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", recorder.Host)
	if err != nil {
		return fmt.Errorf("the run that started this app has ended: %w", err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodGet, URL: recorder.JoinPath(viaMCP, url.PathEscape(name))}
	_ = request.Write(conn) // reading the answer fails too
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		return errors.New(wire.Read("", response.StatusCode, "", body).Error)
	}
	go pour(conn, io.MultiReader(strings.NewReader(string(record.ValueOf(os.Environ()))+"\n"), stdin))
	if _, err = io.Copy(stdout, response.Body); ctx.Err() != nil {
		return nil
	}
	return err
}
