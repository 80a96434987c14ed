package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandLine is the arguments in the order that urfave/cli can read.
type commandLine struct {
	args []string
	// json is known before parsing, so that even a usage error can honour it.
	json bool
}

// arrange lets flags stand anywhere before "--". The library stops reading them
// at the first argument, so it is given the command's name, then every flag,
// then "--" and the arguments.
func arrange(root *cli.App, args []string) commandLine {
	var line commandLine
	var path, flags, operands []string
	commands, known := root.Commands, root.Flags
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(arg) }); {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case at >= 0 && len(operands) == 0:
			path, commands, known = append(path, arg), commands[at].Subcommands, commands[at].Flags
		case !strings.HasPrefix(arg, "-") || name == "" || strings.ContainsAny(name, " \t\n"):
			operands = append(operands, arg) // also "-", and a request that starts with a dash
		case hasValue || !takesValue(known, name):
			flags = append(flags, arg)
			if name == "json" {
				line.json = value != "false" && value != "0"
			}
		case i+1 < len(args):
			flags, i = append(flags, arg, args[i+1]), i+1
		default:
			// Left last, the library reports its missing value.
			line.args = slices.Concat(path, flags, []string{arg})
			return line
		}
	}
	if slices.Contains(flags, "--help") || slices.Contains(flags, "-h") {
		operands = nil // the library would take one for a topic
	}
	line.args = slices.Concat(path, flags, []string{"--"}, operands)
	return line
}

func takesValue(flags []cli.Flag, name string) bool {
	return slices.ContainsFunc(flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
