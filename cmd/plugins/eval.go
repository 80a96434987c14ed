package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

func (a *app) evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "score routing on your own cases, and list the misses",
		ArgsUsage: "CASES",
		Description: `CASES has lines of {"request", "gold"}, where gold names every tool that is needed; - is stdin.` + "\n\n" +
			examples("plugins eval .plugins/cases.jsonl --min 90"),
		Flags: []cli.Flag{
			&cli.Float64Flag{Name: "min", Usage: "exit 1 if under `PERCENT` of the routes are exact; up to 1 it is a share", DefaultText: "none"},
		},
		Action: a.withRegistry(1, a.eval),
	}
}

func (a *app) eval(c *cli.Context, reg *plugins.Registry) error {
	least := c.Float64("min")
	if valid := least >= 0 && least <= 100; !valid {
		return usage(c, "--min must be from 0 to 100")
	} else if least <= 1 {
		least *= 100
	}
	var cases []plugins.Case
	err := eachLine(c.Context, a, c.Args().First(), func(line plugins.Case) error {
		if strings.TrimSpace(line.Request) == "" || line.Gold == nil {
			return fault.New(fault.InvalidInput, `expected "request" and "gold"`)
		}
		cases = append(cases, line)
		return nil
	})
	if err != nil {
		return err
	}
	result, err := reg.Eval(c.Context, cases)
	if err == nil {
		err = a.print(result, func() { a.printEvaluation(result) })
	}
	if err == nil && result.Exact < least-1e-9 {
		a.note("%.1f%% of the routes are exact, which is under the minimum of %.4g%%", result.Exact, least)
		return &exit{code: 1}
	}
	return err
}

func (a *app) printEvaluation(e *plugins.Evaluation) {
	list := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "nothing") }
	for _, miss := range e.Misses {
		a.printf("MISS %s: %s\n  want %s", term.Line(miss.ID), term.Cut(term.Line(miss.Request), 200), list(miss.Gold))
		if miss.Missing != nil && *miss.Missing > 0 {
			a.printf(", and a gap")
		}
		a.printf("\n  got  %s", list(miss.Chain))
		if len(miss.Uncovered) > 0 {
			a.printf("; UNCOVERED: %s", term.Line(strings.Join(miss.Uncovered, "; ")))
		}
		a.printf("\n")
	}
	a.printf("%s: exact %.1f%%", count(e.Cases, "case"), e.Exact)
	for _, figure := range []struct {
		name  string
		value *float64
	}{{"hit@1", e.HitAt1}, {"recall@5", e.RecallAt5}, {"chain F1", e.ChainF1}, {"refuses", e.Refuses}, {"wrongly refuses", e.WronglyRefuses}} {
		if figure.value != nil {
			a.printf(", %s %.1f%%", figure.name, *figure.value)
		}
	}
	a.printf("\n")
}
