package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

// warningsShown is how many warnings of one check are printed unless all are asked for.
const warningsShown = 10

func (a *app) doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "find what is broken or hard to route, and say how to fix it",
		Description: "It starts no tool and no server, and exits with 1 if something is broken.\n\n" + examples("plugins doctor"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "print every warning, not only the first of each kind"}},
		Action:      a.withRegistry(0, a.doctor),
	}
}

func (a *app) doctor(c *cli.Context, reg *plugins.Registry) error {
	checkup, err := reg.Doctor(c.Context)
	if err != nil {
		return err
	}
	if err := a.print(checkup, func() { a.printCheckup(checkup, c.Bool("all")) }); err != nil || checkup.OK {
		return err
	}
	return &exit{code: 1}
}

func (a *app) printCheckup(checkup *plugins.Checkup, all bool) {
	broken, hidden, warnings := 0, 0, make(map[string]int)
	for _, f := range checkup.Findings {
		style := term.Yellow
		if f.Level == "broken" {
			broken, style = broken+1, term.Red
		} else if warnings[f.Check]++; warnings[f.Check] > warningsShown && !all {
			hidden++
			continue
		}
		_, _ = fmt.Fprintf(a.stdout, "%s %s: %s\n        %s\n", term.Paint(a.stdout, style, fmt.Sprintf("%-7s", f.Level)),
			term.Paint(a.stdout, term.Bold, f.Subject), term.Line(f.Problem), term.Paint(a.stdout, term.Dim, "fix: "+f.Fix))
	}
	a.printf("%s checked: %d broken, %s", count(checkup.Tools, "tool"), broken, count(len(checkup.Findings)-broken, "warning"))
	if hidden > 0 {
		a.printf(" (--all shows the other %d)", hidden)
	}
	a.printf("\n")
}
