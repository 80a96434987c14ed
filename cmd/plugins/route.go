package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

func (a *app) routeCommand() *cli.Command {
	return &cli.Command{
		Name:      "route",
		Usage:     "find the cheapest chain of tools for a request, and what nothing covers",
		ArgsUsage: "REQUEST",
		Description: examples(
			`plugins route "back up the database, then deploy to staging"`,
			`plugins route --need "resize the photos" --need deployment --explain`,
			`echo '{"request": "lint the docs"}' | plugins route --batch - --no-record`),
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "need", Usage: "a `NEED` to cover in place of the request's own: a text, a capability or a tool"},
			&cli.BoolFlag{Name: "intent", Usage: "add the capabilities that this kind of work usually calls for"},
			&cli.BoolFlag{Name: "explain", Usage: "say why each tool was chosen, and why not the next"},
			&cli.BoolFlag{Name: "strict", Usage: "exit 1 if anything is uncovered"},
			&cli.BoolFlag{Name: "no-record", Usage: "keep the request out of the database"},
			&cli.StringFlag{Name: "batch", Usage: "read lines of {\"request\"} from `FILE`, and print a JSON line for each; - is stdin"},
		},
		Action: a.withRegistry(anyArguments, a.route),
	}
}

func (a *app) route(c *cli.Context, reg *plugins.Registry) (err error) {
	options := plugins.RouteOptions{
		Needs: c.StringSlice("need"), Intent: c.Bool("intent"), Explain: c.Bool("explain"), NoRecord: c.Bool("no-record"),
	}
	if !c.IsSet("C") {
		options.Dir, _ = os.Getwd() // without it, ties go by the workspace's root
	}
	var gaps bool
	switch asked := c.Args().Present() || c.IsSet("need"); {
	case c.IsSet("batch") && asked:
		return usage(c, "with --batch, each line gives a request")
	case c.IsSet("batch"):
		gaps, err = a.routeBatch(c, reg, options)
	case asked:
		gaps, err = a.routeOne(c, reg, options)
	default:
		return usage(c, "expected REQUEST")
	}
	if err == nil && gaps && c.Bool("strict") {
		return &exit{code: 1}
	}
	return err
}

func (a *app) routeOne(c *cli.Context, reg *plugins.Registry, options plugins.RouteOptions) (gaps bool, err error) {
	found, err := reg.Route(c.Context, strings.Join(c.Args().Slice(), " "), options)
	if err == nil {
		err = a.print(found, func() { a.printRoute(found) })
	}
	if err != nil {
		return false, err
	}
	if len(found.Ranked) == 0 {
		if catalog, err := reg.List(c.Context); err == nil && len(catalog.Plugins) == 0 {
			a.noteEmpty(reg)
			return true, nil
		}
	}
	if !found.Meaning && !a.json && term.IsTerminal(a.stdout) {
		if status, err := plugins.CheckModel(c.Context, a.options); err == nil && status.Status == "none" {
			a.note("Matched by words alone. `plugins model pull` (90 MB) also matches by meaning.")
		}
	}
	return len(found.Uncovered) > 0, nil
}

// routeBatch answers each line before it reads the next, so that a program can converse with it.
func (a *app) routeBatch(c *cli.Context, reg *plugins.Registry, options plugins.RouteOptions) (gaps bool, err error) {
	type line struct {
		Request string   `json:"request"`
		Needs   []string `json:"needs"`
	}
	a.json = true
	err = eachLine(c.Context, a, c.String("batch"), func(l line) error {
		options.Needs = l.Needs
		found, err := reg.Route(c.Context, l.Request, options)
		if fault.Code(err) == fault.Usage {
			return fault.New(fault.InvalidInput, "%s", err)
		} else if err != nil {
			return err
		}
		gaps = gaps || len(found.Uncovered) > 0
		text, err := encodeJSON(found, "")
		if err == nil {
			a.bar.Clear()
			_, err = a.stdout.Write(text)
		}
		return err
	})
	return gaps, err
}
