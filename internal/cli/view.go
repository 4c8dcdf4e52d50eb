package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast/internal/report"
	"holdfast/internal/web"
)

func init() {
	register(viewCommand)
	report.RegisterFormat(web.Format())
}

const viewerPort = 4653

func viewCommand(a *app) *cobra.Command {
	var at listening
	command := &cobra.Command{
		Use:     "view [RUN]",
		GroupID: groupRuns,
		Short:   "Look through runs, gates and comparisons in a browser",
		Long: `Look through runs, gates and comparisons in a browser, label judges' work and award levels.

It prints its address and serves this machine alone until it is interrupted. The pages only read what is stored: they
never run the system or call a model. To share them with a team, use holdfast serve.`,
		Example:           "  holdfast view\n  holdfast view last --port 0",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.needFolder(); err != nil {
				return err
			}
			path := "/"
			if len(args) > 0 {
				run, err := a.engine().Resolve(args[0])
				if err != nil {
					return err
				}
				path = "/runs/" + run.ID
			}
			listener, err := listenOnLoopback(at, command.Flags().Changed("port"))
			if err != nil {
				return err
			}
			return a.view(command.Context(), listener, "http://"+listener.Addr().String()+path)
		},
	}
	at.addFlags(command, viewerPort, "a loopback `address`, such as 127.0.0.1:8080 or [::1]:0")
	return command
}

// listenOnLoopback takes any free port when the usual one is in use and no other was asked for.
func listenOnLoopback(at listening, asked bool) (net.Listener, error) {
	host, service := at.split()
	asked = asked || strings.HasSuffix(at.address, ":"+service)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	} else if !web.IsLoopback(net.JoinHostPort(host, "0")) {
		return nil, fmt.Errorf("view asks for no password, so it listens only on loopback and not on %s: to share it, use `holdfast serve`", host)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, service))
	if err != nil && !asked {
		return net.Listen("tcp", net.JoinHostPort(host, "0"))
	} else if err != nil {
		return nil, fmt.Errorf("%w: choose another --port, or 0 for any", err)
	}
	return listener, nil
}

func (a *app) view(ctx context.Context, listener net.Listener, url string) error {
	viewer := web.New(a.engine())
	server := &http.Server{Handler: web.Loopback(viewer), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	go viewer.Warm()
	if err := a.emit(map[string]string{"url": url}, func(p *report.Printer) { p.Linef("%s", url) }); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Open that address in a browser. Ctrl-C stops the viewer.")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
