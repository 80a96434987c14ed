package main

import (
	"context"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

func (a *app) trustCommand() *cli.Command {
	return &cli.Command{
		Name:  "trust",
		Usage: "review what this workspace defines, and let it start",
		Description: "Until then nothing that the workspace defines starts unless you name it, and its config\n" +
			"affects only its own tools. Git worktrees share the answer. It also shows the tools\n" +
			"that MCP servers have changed, and releases those that are held for it.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "yes", Usage: "trust without asking"},
			&cli.BoolFlag{Name: "revoke", Usage: "take back all trust in this workspace"},
		},
		Action: a.withRegistry(0, a.trust),
	}
}

func (a *app) trust(c *cli.Context, reg *plugins.Registry) error {
	if c.Bool("revoke") {
		if err := reg.RevokeTrust(c.Context); err != nil {
			return err
		}
	}
	review, err := reg.ReviewTrust(c.Context)
	if err != nil {
		return err
	}
	asked := !review.Trusted && !c.Bool("revoke") && !c.Bool("yes") && a.canAsk()
	if asked && a.askTrust(c.Context, review) || c.Bool("yes") && !c.Bool("revoke") {
		if err := reg.Trust(c.Context, review); err != nil {
			return err
		}
	}
	err = a.print(review, func() {
		if !asked {
			printReview(a.stdout, review)
		}
	})
	switch {
	case err != nil:
		return err
	case review.Trusted:
		a.note("%s is trusted.", review.Workspace)
	case c.Bool("revoke"):
		a.note("%s is no longer trusted.", review.Workspace)
	default:
		a.note("plugins: %s: nothing was approved; answer on a terminal, or run: plugins trust --yes", fault.Untrusted)
		return &exit{code: 1}
	}
	return nil
}

func (a *app) askTrust(ctx context.Context, review *plugins.TrustReview) bool {
	a.note("Trusting %s approves these, and lets probes and agents start them:", review.Workspace)
	printReview(a.stderr, review)
	return a.confirm(ctx, "Trust it?")
}

func printReview(w io.Writer, review *plugins.TrustReview) {
	table := term.NewTable(w, "STATE", "KIND", "NAME", "DETAIL")
	table.Whole = true // the end of a command is as much approved as its start
	for _, item := range review.Items {
		state := "held"
		if item.Approved {
			state = "trusted"
		} else if !item.Held {
			state = "changed"
		}
		table.Row(state, item.Kind, item.Name, item.Detail)
	}
	_ = table.Flush()
}
