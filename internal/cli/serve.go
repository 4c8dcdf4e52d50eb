package cli

import (
	"errors"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"holdfast/internal/report"
	"holdfast/internal/server"
	"holdfast/internal/web"
)

func init() { register(serveCommand) }

const serverPort = 8470

func serveCommand(a *app) *cobra.Command {
	var config server.Config
	var at listening
	command := &cobra.Command{
		Use:     "serve",
		GroupID: groupTeam,
		Short:   "Serve the viewer to a team, and take production items and traces",
		Long: `Serve the viewer to a team, and take production items and traces.

It listens beyond loopback only when it has a token from holdfast token create, or a trusted proxy. It never runs a
target or a script.`,
		Example: "  holdfast serve --listen :8470\n  holdfast serve --trust-proxy 127.0.0.1 --identity-header X-Forwarded-User",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if config.Rate < 1 {
				return errors.New("--rate needs a number above zero")
			}
			if err := server.CheckRights(config.ProxyRights); err != nil {
				return err
			}
			if err := a.needFolder(); err != nil {
				return err
			}
			viewer := web.New(a.engine())
			s, err := server.New(a.engine(), server.Pages{Handler: viewer, WithPerson: web.WithPerson}, config)
			if err != nil {
				return err
			}
			listener, err := s.Listen(net.JoinHostPort(at.split()))
			if err != nil {
				return err
			}
			url := "http://" + listener.Addr().String()
			if err := a.emit(map[string]string{"url": url}, func(p *report.Printer) { p.Linef("Serving on %s", url) }); err != nil {
				return err
			}
			go viewer.Warm()
			return s.Serve(command.Context(), listener)
		},
	}
	at.addFlags(command, serverPort, "the `address` to listen on, such as :8470 for every interface")
	flags := command.Flags()
	flags.IntVar(&config.Rate, "rate", 5000, "the `number` of requests a second that one caller may make")
	flags.Func("trust-proxy", "believe --identity-header from this IP `address` or CIDR range; repeatable", func(text string) error {
		proxy, err := netip.ParsePrefix(text)
		if one, notOne := netip.ParseAddr(text); notOne == nil {
			proxy, err = one.Prefix(one.BitLen())
		}
		config.Proxies = append(config.Proxies, proxy)
		return err
	})
	flags.StringVar(&config.IdentityHeader, "identity-header", "", "the `header` in which a trusted proxy names the person")
	flags.StringSliceVar(&config.ProxyRights, "proxy-rights", []string{server.Label}, "the `rights` of whoever a trusted proxy names")
	return command
}
