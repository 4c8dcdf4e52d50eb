package cli

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// listening is where view or serve is asked to listen.
type listening struct {
	address string
	port    int
}

func (l *listening) addFlags(command *cobra.Command, port int, usage string) {
	flags := command.Flags()
	flags.IntVarP(&l.port, "port", "p", port, "the `port`, or 0 for any that is free")
	flags.StringVar(&l.address, "listen", "127.0.0.1", usage)
	for _, name := range []string{"addr", "host"} {
		flags.StringVar(&l.address, name, l.address, "another name for --listen")
		_ = flags.MarkHidden(name)
	}
}

// split takes the port from the address when it has one, and from --port otherwise.
func (l *listening) split() (host, port string) {
	host, port, err := net.SplitHostPort(l.address)
	if err != nil {
		return strings.Trim(l.address, "[]"), strconv.Itoa(l.port)
	}
	return host, port
}

func (a *app) needFolder() error {
	if _, err := os.Stat(a.options.Dir); err != nil {
		return fmt.Errorf("there is no folder %s", a.options.Dir)
	}
	return nil
}
