package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/plugins"
	"github.com/plugins/plugins/plugins/dashboard"
)

func (a *app) dashboardCommand() *cli.Command {
	return &cli.Command{
		Name:  "dashboard",
		Usage: "show the reports in a browser",
		Description: "It prints its address and serves until interrupted. It runs no tool and records nothing.\n\n" +
			examples("plugins dashboard", "plugins dashboard --out report.html"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "addr", Value: "127.0.0.1:0", Usage: "listen on this loopback `ADDRESS`", DefaultText: "a free port of 127.0.0.1"},
			&cli.StringFlag{Name: "out", Usage: "write the reports to one HTML `FILE` instead; - is stdout"},
		},
		Action: a.withRegistry(0, func(c *cli.Context, reg *plugins.Registry) error {
			switch {
			case !c.IsSet("out"):
				return a.serveDashboard(c, reg)
			case c.IsSet("addr"):
				return usage(c, "expected --addr or --out, not both")
			}
			return a.writeDashboard(c, reg)
		}),
	}
}

type dashboardOutput struct {
	URL string `json:"url"`
}

func (a *app) serveDashboard(c *cli.Context, reg *plugins.Registry) error {
	listener, err := dashboard.Listen(c.String("addr"))
	if err != nil {
		return err
	}
	defer listener.Close()
	url := "http://" + listener.Addr().String() + "/"
	if err := a.print(dashboardOutput{url}, func() { a.printf("%s\n", url) }); err != nil {
		return err
	}
	a.note("Open that in a browser. Ctrl-C stops the dashboard.")
	server := &http.Server{Handler: dashboard.Handler(reg), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(c.Context, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (a *app) writeDashboard(c *cli.Context, reg *plugins.Registry) error {
	var html bytes.Buffer
	if err := dashboard.Write(c.Context, reg, &html); err != nil {
		return err
	}
	path := c.String("out")
	if path == "-" {
		_, err := html.WriteTo(a.stdout)
		return err
	}
	// For its owner alone, like the database: it quotes requests.
	if err := os.WriteFile(path, html.Bytes(), 0o600); err != nil {
		return err
	}
	return a.print(pathOutput{path}, func() { a.printf("%s\n", path) })
}
