package main

import (
	"crypto/rand"
	"net"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins/mcpserver"
)

// tokenVariable holds the bearer token for serving over HTTP.
const tokenVariable = "PLUGINS_TOKEN"

func (a *app) serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "give an agent the whole catalog as a few MCP tools",
		Description: "It speaks on stdin and stdout, or with --http on loopback. HTTP clients send the bearer token\n" +
			"from " + tokenVariable + "; if that is unset, one is made up and printed on stderr.\n\n" + examples(
			"plugins serve",
			"plugins serve --http 8765"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "http", Usage: "serve streamable HTTP at `ADDR`: a port, or HOST:PORT"},
			&cli.BoolFlag{Name: "allow-install", Usage: "offer install_plugin, each use of which the user confirms"},
		},
		Action: a.serve,
	}
}

func (a *app) serve(c *cli.Context) error {
	a.json = false // stdout is the protocol's, even for an error
	if err := wantArguments(c, 0); err != nil {
		return err
	}
	// No tool that runs here is to inherit the token.
	token := os.Getenv(tokenVariable)
	if err := os.Unsetenv(tokenVariable); err != nil {
		return err
	}
	options := a.options
	options.Progress = nil
	server, err := mcpserver.New(c.Context, mcpserver.Options{Registry: options, AllowInstall: c.Bool("allow-install")})
	if err != nil {
		return err
	}
	defer server.Close()
	if c.IsSet("http") {
		return a.serveHTTP(c, server, token)
	}
	if term.IsTerminal(a.stdin) {
		a.note("Waiting for an MCP client on stdin. To set one up, run: plugins connect CLIENT")
	}
	return server.ServeStdio(c.Context, a.stdin, a.stdout)
}

func (a *app) serveHTTP(c *cli.Context, server *mcpserver.Server, token string) error {
	listener, err := mcpserver.Listen(c.Context, c.String("http"))
	if err != nil {
		return err
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		a.note("warning: other machines can reach this address, and the token travels unencrypted")
	}
	if token == "" {
		token = rand.Text()
		a.note("Bearer token: %s (set %s to choose your own)", token, tokenVariable)
	}
	a.note("Serving MCP at http://%s/mcp", listener.Addr())
	return server.Serve(c.Context, listener, token)
}
