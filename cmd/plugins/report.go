package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/plugins"
)

// purposeFlags tie a run to the wording that it served.
func purposeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "route", Usage: "the `ID` of the route that chose the tool; a success teaches its wording"},
		&cli.StringFlag{Name: "request", Usage: "the `TEXT` of what the tool was asked to do; a success teaches it"},
	}
}

func (a *app) reportCommand() *cli.Command {
	return &cli.Command{
		Name:  "report",
		Usage: "record how a tool did when you ran it yourself",
		Description: examples(
			"plugins report --plugin release-notes --ok --ms 4200",
			`echo '{"plugin": "deploy", "ok": false}' | plugins report --batch -`),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "plugin", Usage: "the `NAME` of a tool, or of a plugin or server for all its tools"},
			&cli.BoolFlag{Name: "ok", Usage: "it worked"},
			&cli.BoolFlag{Name: "fail", Usage: "it failed"},
			&cli.Int64Flag{Name: "ms", Usage: "it took `N` milliseconds", DefaultText: "unknown"},
			&cli.StringFlag{Name: "batch", Usage: "read lines of {\"plugin\", \"ok\", \"ms\", \"request\"} from `FILE`; - is stdin"},
		}, purposeFlags()...),
		Action: a.withRegistry(0, a.report),
	}
}

// standingsOutput holds the tools whose history a command changed.
type standingsOutput struct {
	Plugins []plugins.Record `json:"plugins"`
}

func (a *app) report(c *cli.Context, reg *plugins.Registry) error {
	outcomes, err := a.outcomes(c)
	if err != nil {
		return err
	}
	return a.printStandings(reg.Report(c.Context, outcomes...))
}

func (a *app) outcomes(c *cli.Context) (outcomes []plugins.Outcome, err error) {
	switch single := []string{"plugin", "ok", "fail", "ms", "route", "request"}; {
	case c.IsSet("batch") && slices.ContainsFunc(single, c.IsSet):
		return nil, usage(c, "with --batch, each line says what the other flags would")
	case c.IsSet("batch"):
		return a.readOutcomes(c)
	case c.String("plugin") == "":
		return nil, usage(c, "expected --plugin NAME")
	case c.Bool("ok") == c.Bool("fail"):
		return nil, usage(c, "expected either --ok or --fail")
	case c.Int64("ms") < 0:
		return nil, usage(c, "--ms cannot be negative")
	}
	outcome := plugins.Outcome{Plugin: c.String("plugin"), OK: c.Bool("ok"), Route: c.String("route"), Request: c.String("request")}
	if c.IsSet("ms") {
		outcome.MS = new(c.Int64("ms"))
	}
	return []plugins.Outcome{outcome}, nil
}

func (a *app) readOutcomes(c *cli.Context) (outcomes []plugins.Outcome, err error) {
	type line struct {
		plugins.Outcome
		OK *bool    `json:"ok"` // a missing one must not pass for a failure
		MS *float64 `json:"ms"` // timers give fractions
	}
	err = eachLine(c.Context, a, c.String("batch"), func(l line) error {
		if l.Plugin == "" || l.OK == nil {
			return fault.New(fault.InvalidInput, `expected "plugin" and "ok"`)
		}
		if l.Outcome.OK = *l.OK; l.MS != nil {
			l.Outcome.MS = new(int64(min(*l.MS, 1e15)))
		}
		outcomes = append(outcomes, l.Outcome)
		return nil
	})
	return outcomes, err
}

func (a *app) resetCommand() *cli.Command {
	return &cli.Command{
		Name:        "reset",
		Usage:       "give a tool a fresh start",
		ArgsUsage:   "NAME",
		Description: "Its reliability, latency, bench and learned wording are forgotten. Its runs stay in the log.",
		Action: a.withRegistry(1, func(c *cli.Context, reg *plugins.Registry) error {
			return a.printStandings(reg.Reset(c.Context, c.Args().First()))
		}),
	}
}

func (a *app) printStandings(records []plugins.Record, err error) error {
	if err != nil {
		return err
	}
	return a.print(standingsOutput{records}, func() {
		for _, r := range records {
			a.printf("%s: %s\n", r.Name, standing(r))
		}
	})
}
