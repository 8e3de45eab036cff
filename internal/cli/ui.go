package cli

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/ui"
)

func (a *app) ui() *cobra.Command {
	var j judging
	command := &cobra.Command{
		Use: "ui", Short: "Show all releases on a live, read-only web page", Args: arguments(),
		Long: "Serve a live, read-only web page of all releases, with your own credentials.\n" +
			"It listens on loopback, at an address that holds a token for this run.",
		Example: "  landfall ui\n  landfall ui -n prod --port 8400",
	}
	port := command.Flags().Uint16("port", 0, "The port to listen on; by default a free one")
	j.ruleFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		options := ui.Options{Only: *a.cluster.Namespace != ""}
		if options.Rules, err = j.rules(); err != nil {
			return err
		} else if options.Client, options.Namespace, err = a.connect(); err != nil {
			return err
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
		if err != nil {
			return release.Invalid(err)
		}
		return ui.Serve(command.Context(), listener, options, func(address string) { a.printer().Line("Open %s (Ctrl-C stops it)", address) })
	}
	return command
}
