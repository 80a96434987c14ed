package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

func (a *app) lockCommand() *cli.Command {
	return &cli.Command{
		Name:  "lock",
		Usage: "pin the AKA plugins in plugins/ as they are now",
		Description: "It writes .atrex_plugins/lock.json. While a plugin differs from that, none of them runs.\n\n" +
			examples("plugins lock", "plugins lock --check"),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "check", Usage: "write nothing; name what has changed, and fail if anything has"}},
		Action: a.withRegistry(0, a.lock),
	}
}

func (a *app) lock(c *cli.Context, reg *plugins.Registry) error {
	if c.Bool("check") {
		return a.checkLock(c, reg)
	}
	status, err := reg.Lock(c.Context)
	if err != nil {
		return err
	}
	return a.print(status, func() {
		a.printChanges(status)
		a.note("Locked %s in %s.", count(len(status.Plugins), "plugin"), status.Path)
	})
}

// lockCheckOutput is also the usual error object, if anything has changed.
type lockCheckOutput struct {
	plugins.LockStatus
	Error *errorDetail `json:"error,omitempty"`
}

func (a *app) checkLock(c *cli.Context, reg *plugins.Registry) error {
	status, err := reg.CheckLock(c.Context)
	if err != nil {
		return err
	} else if !status.Locked {
		return fault.New(fault.InvalidConfig, "there is no %s to check against; run: plugins lock", status.Path)
	}
	output := lockCheckOutput{LockStatus: *status}
	if err := status.Err(); err != nil {
		output.Error = &errorDetail{Code: fault.Code(err), Message: err.Error()}
	}
	if err := a.print(output, func() { a.printChanges(status) }); err != nil {
		return err
	}
	if output.Error != nil {
		a.note("plugins: %s: restore the plugins, or accept the changes with: plugins lock", fault.PluginChanged)
		return &exit{code: 1}
	}
	a.note("Nothing has changed.")
	return nil
}

func (a *app) printChanges(status *plugins.LockStatus) {
	for _, change := range status.Changes {
		a.printf("%s\n", term.Line(change.String()))
	}
}

func (a *app) linkCommand() *cli.Command {
	return &cli.Command{
		Name:  "link",
		Usage: "link the AKA plugins' resources and skills into the workspace",
		Description: "Skills go into .claude/skills, .qoder/skills and .agents/skills. If anything is in the way,\n" +
			"nothing is changed.",
		Action: a.withRegistry(0, func(c *cli.Context, reg *plugins.Registry) error {
			mounts, err := reg.Link(c.Context)
			if err != nil {
				return err
			}
			return a.print(mounts, func() {
				table := term.NewTable(a.stdout, "STATE", "PATH", "TARGET")
				for _, mount := range mounts {
					state := "present"
					if mount.Created {
						state = "created"
					}
					table.Row(state, mount.Path, mount.Target)
				}
				_ = table.Flush()
			})
		}),
	}
}

type instructionsOutput struct {
	Scope        string `json:"scope"`
	Instructions string `json:"instructions"`
}

func (a *app) instructionsCommand() *cli.Command {
	return &cli.Command{
		Name:        "instructions",
		Usage:       "print what the AKA plugins tell an agent: the common text and a scope's",
		ArgsUsage:   "SCOPE",
		Description: examples("plugins instructions episode --set PLATFORM=B200 --set OPERATOR=rmsnorm"),
		Flags:       []cli.Flag{&cli.StringSliceFlag{Name: "set", Usage: "replace {{NAME}} in the text: `NAME=VALUE`"}},
		Action:      a.withRegistry(1, a.instructions),
	}
}

func (a *app) instructions(c *cli.Context, reg *plugins.Registry) error {
	values := make(map[string]string)
	for _, pair := range c.StringSlice("set") {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return usage(c, "--set takes NAME=VALUE, found %q", pair)
		}
		values[name] = value
	}
	text, err := reg.Instructions(c.Context, c.Args().First(), values)
	if err != nil {
		return err
	}
	return a.print(instructionsOutput{c.Args().First(), text}, func() { a.printf("%s\n", text) })
}

// envOutput holds values by name.
type envOutput map[string]string

func (a *app) envCommand() *cli.Command {
	return &cli.Command{
		Name:        "env",
		Usage:       "print the variables that the AKA plugins contribute, for a POSIX shell",
		Description: examples(`eval "$(plugins env --campaign rmsnorm)"`),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "campaign", Usage: "the `NAME` for {campaign_name}", DefaultText: "the workspace's folder"}},
		Action:      a.withRegistry(0, a.env),
	}
}

func (a *app) env(c *cli.Context, reg *plugins.Registry) error {
	variables, err := reg.Environment(c.Context, c.String("campaign"))
	if err != nil {
		return err
	}
	return a.print(envOutput(variables), func() {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			line := fmt.Sprintf("export %s='%s'\n", name, strings.ReplaceAll(variables[name], `'`, `'\''`))
			if term.IsTerminal(a.stdout) {
				line = term.Text(line) // but a shell must get the value as it is
			}
			_, _ = fmt.Fprint(a.stdout, line)
		}
	})
}
