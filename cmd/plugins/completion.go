package main

import (
	"context"
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/plugins"
)

//go:embed completion
var completionScripts embed.FS

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands, flags and tool names",
		ArgsUsage: "bash|zsh|fish",
		Description: examples(
			`source <(plugins completion bash)   # in ~/.bashrc`,
			`source <(plugins completion zsh)    # in ~/.zshrc, after compinit`,
			`plugins completion fish | source    # in ~/.config/fish/config.fish`),
		Action: func(c *cli.Context) error {
			if err := wantArguments(c, 1); err != nil {
				return err
			}
			script, err := completionScripts.ReadFile("completion/plugins." + c.Args().First())
			if err != nil {
				return usage(c, "expected bash, zsh or fish")
			}
			_, err = a.stdout.Write(script)
			return err
		},
	}
}

// completeCommand is what the scripts call, with the words typed so far.
func (a *app) completeCommand() *cli.Command {
	return &cli.Command{Name: "__complete", Hidden: true, Action: func(c *cli.Context) error {
		words := append([]string{""}, c.Args().Slice()...)
		typed := words[len(words)-1]
		// One of a list of names is completed like a single one.
		before := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, candidate := range a.candidates(c, words[:len(words)-1], typed) {
			if strings.HasPrefix(before+candidate, typed) {
				a.printf("%s\n", before+candidate)
			}
		}
		return nil
	}}
}

// candidates returns what may follow some words. With none, the shell offers files.
func (a *app) candidates(c *cli.Context, words []string, typed string) (all []string) {
	command := &cli.Command{Subcommands: c.App.Commands, Flags: c.App.Flags}
	operands, pending := 0, "" // pending is the flag whose value comes next
	for _, word := range words[min(1, len(words)):] {
		name := strings.TrimLeft(word, "-")
		switch {
		case pending == "C":
			a.options.Dir = word
		case pending == "db":
			a.options.DB = word
		case pending != "":
		case word == "--":
			return nil
		case name != word && takesValue(command.Flags, name):
			pending = name
			continue
		case name != word:
		case command.Command(word) != nil:
			command = command.Command(word)
		default:
			operands++
		}
		pending = ""
	}
	takesTool := strings.HasPrefix(command.ArgsUsage, "NAME") || command.ArgsUsage == "[NAME]"
	switch {
	case pending == "plugin" || pending == "fallbacks":
		return a.toolNames(c.Context)
	case pending != "":
	case strings.HasPrefix(typed, "-"):
		for _, flag := range command.VisibleFlags() {
			all = append(all, dashed(flag.Names()[0]))
		}
	case operands > 0:
	case command.Name == "schema":
		return slices.Sorted(maps.Keys(schemaTypes()))
	case takesTool && command.Name != "install" && command.Name != "pull":
		return a.toolNames(c.Context)
	default:
		for _, sub := range command.VisibleCommands() {
			all = append(all, sub.Name)
		}
	}
	return all
}

func dashed(flag string) string { return "--"[:min(2, len(flag))] + flag }

// toolNames says nothing of any trouble, since it runs in the middle of a command line.
func (a *app) toolNames(ctx context.Context) (names []string) {
	reg, err := plugins.Open(ctx, plugins.Options{Dir: a.options.Dir, DB: a.options.DB})
	if err != nil {
		return nil
	}
	defer reg.Close()
	if catalog, err := reg.List(ctx); err == nil {
		for _, record := range catalog.Plugins {
			names = append(names, record.Name)
		}
	}
	return names
}
