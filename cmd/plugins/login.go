package main

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/plugins"
)

func (a *app) loginCommand() *cli.Command {
	return &cli.Command{
		Name:      "login",
		Usage:     "authorize a remote MCP server in the browser",
		ArgsUsage: "SERVER",
		Description: "It prints the page to visit, and opens it with $BROWSER or, on a terminal, the usual browser.\n" +
			"The login holds in all your workspaces.\n\n" + examples("plugins login linear", "plugins login linear --logout"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "no-browser", Usage: "only print the page to visit"},
			&cli.BoolFlag{Name: "logout", Usage: "forget the server's tokens instead"},
		},
		Action: a.withRegistry(1, a.login),
	}
}

func (a *app) login(c *cli.Context, reg *plugins.Registry) error {
	if c.Bool("logout") {
		result, err := reg.Logout(c.Context, c.Args().First())
		if err != nil {
			return err
		}
		return a.print(result, func() { a.printf("Logged out of %s.\n", result.Server) })
	}
	result, err := reg.Login(c.Context, c.Args().First(), func(page string) {
		a.note("To log in, visit:\n%s", page)
		if !c.Bool("no-browser") {
			a.browse(page)
		}
	})
	if err != nil {
		return err
	}
	return a.print(result, func() { a.printf("Logged in to %s, which offers %s.\n", result.Server, count(result.Tools, "tool")) })
}

// browse opens a page if it can. The user has been shown the address in any case.
func (a *app) browse(page string) {
	argv := strings.Fields(os.Getenv("BROWSER"))
	if len(argv) == 0 && !a.canAsk() {
		return
	} else if len(argv) == 0 {
		usual := map[string]string{"darwin": "open", "windows": "rundll32 url.dll,FileProtocolHandler"}
		argv = strings.Fields(cmp.Or(usual[runtime.GOOS], "xdg-open"))
	}
	if browser := exec.Command(argv[0], append(argv[1:], page)...); browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}
