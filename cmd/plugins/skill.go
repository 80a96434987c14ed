package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

func (a *app) skillCommand() *cli.Command {
	return &cli.Command{
		Name:  "skill",
		Usage: "load a skill's instructions, and read its files",
		Description: "Each command is one turn, so only a skill whose activation_scope is conversation stays active.\n" +
			"Reading and call need no activation.\n\n" + examples(
			"plugins skill activate release-notes",
			"plugins skill read release-notes references/style.md"),
		Subcommands: []*cli.Command{
			{Name: "activate", Usage: "print a skill's instructions, resources, servers and scripts", ArgsUsage: "NAME", Action: a.inTurn(1, a.activate)},
			{Name: "deactivate", Usage: "end a skill's activation", ArgsUsage: "NAME", Action: a.inTurn(1, a.deactivate)},
			{Name: "active", Usage: "list the active skills", Action: a.inTurn(0, a.activeSkills)},
			{Name: "resources", Usage: "list a skill's files", ArgsUsage: "NAME", Action: a.withRegistry(1, a.resources)},
			{
				Name: "read", Usage: "print one of a skill's files", ArgsUsage: "NAME PATH", Action: a.withRegistry(2, a.readResource),
				Flags: []cli.Flag{&cli.IntFlag{Name: "max-chars", Usage: "stop after `N` characters, at most 100000", DefaultText: "20000"}},
			},
		},
	}
}

func (a *app) inTurn(arguments int, action func(*cli.Context, *plugins.Session) error) cli.ActionFunc {
	return a.withRegistry(arguments, func(c *cli.Context, reg *plugins.Registry) error {
		return reg.Turn(c.Context, func(session *plugins.Session) error { return action(c, session) })
	})
}

func (a *app) activate(c *cli.Context, session *plugins.Session) error {
	skill, err := session.Activate(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	return a.print(skill, func() {
		a.printf("# %s\n\nActive for this %s. Relative paths start from %s.\n\n%s\n",
			strings.TrimSpace(skill.Name+" "+skill.Version), skill.Scope, skill.Dir, skill.Instructions)
		if len(skill.Resources) > 0 {
			a.printf("\n## Resources (plugins skill read %s PATH)\n\n", skill.Name)
			a.printResources(skill.Resources, skill.MoreResources)
		}
		if len(skill.Servers) > 0 {
			a.printf("\n## MCP servers\n\n")
		}
		for _, server := range skill.Servers {
			if !server.Configured {
				server.Name += " (not configured)"
			}
			a.printf("- %s\n", strings.TrimSuffix(server.Name+": "+server.Description, ": "))
		}
		if len(skill.Scripts) > 0 {
			a.printf("\n## Scripts (plugins call NAME --input FILE)\n\n")
		}
		for _, script := range skill.Scripts {
			a.printf("- %s: %s\n  %s\n", script.Name, script.Description, script.InputSchema)
		}
	})
}

func (a *app) deactivate(c *cli.Context, session *plugins.Session) error {
	result, err := session.Deactivate(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	return a.print(result, func() { a.note("%s is not active now.", result.Name) })
}

func (a *app) activeSkills(_ *cli.Context, session *plugins.Session) error {
	active := session.Active()
	return a.print(active, func() {
		for _, skill := range active {
			a.printf("%s\n", skill.Name)
		}
	})
}

func (a *app) resources(c *cli.Context, reg *plugins.Registry) error {
	list, err := reg.Resources(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	return a.print(list, func() { a.printResources(list.Resources, list.MoreResources) })
}

func (a *app) printResources(resources []plugins.Resource, more bool) {
	table := term.NewTable(a.stdout, "TYPE", "PATH", "BYTES", "TITLE", "SUMMARY")
	for _, r := range resources {
		table.Row(r.Type, r.Path, strconv.FormatInt(r.SizeBytes, 10), r.Title, r.Summary)
	}
	_ = table.Flush()
	if more {
		a.note("Only the first %d resources are listed.", len(resources))
	}
}

func (a *app) readResource(c *cli.Context, reg *plugins.Registry) error {
	if c.IsSet("max-chars") && c.Int("max-chars") < 1 {
		return usage(c, "--max-chars must be at least 1")
	}
	text, err := reg.ReadResource(c.Context, c.Args().First(), c.Args().Get(1), c.Int("max-chars"))
	if err != nil {
		return err
	}
	return a.print(text, func() {
		a.printf("%s", text.Content)
		if text.Truncated {
			a.note("\nplugins: truncated after %d characters; the file has %d bytes", text.MaxChars, text.Resource.SizeBytes)
		}
	})
}
