package main

import (
	"encoding/json"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/textfile"
	"github.com/plugins/plugins/plugins"
)

func (a *app) installCommand() *cli.Command {
	return &cli.Command{
		Name:      "install",
		Usage:     "add a tool to your library, once you have seen its code and it has passed a self-test",
		ArgsUsage: "NAME",
		Description: "The tool gets its arguments as JSON on stdin, and prints its result.\n\n" + examples(
			`plugins install shout --runtime sh --code shout.sh --description "Turn text into capitals" \`,
			`  --selftest-args '{"text": "hi"}' --expect HI`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "runtime", Usage: "the `LANGUAGE`: go, sh or python"},
			&cli.StringFlag{Name: "code", Usage: "read the source from `FILE`; - is stdin"},
			&cli.StringFlag{Name: "description", Usage: "the `TEXT` by which requests find it"},
			&cli.StringFlag{Name: "selftest-args", Usage: "the `JSON` arguments of a call that must succeed"},
			&cli.StringFlag{Name: "expect", Usage: "`TEXT` that this call must print"},
			&cli.StringFlag{Name: "schema", Usage: "read the JSON Schema of its arguments from `FILE`"},
			&cli.DurationFlag{Name: "timeout", Usage: "stop each call after this `TIME`", DefaultText: "5m", Action: positiveTime},
			&cli.BoolFlag{Name: "yes", Usage: "install without asking"},
		},
		Action: a.withRegistry(1, a.install),
	}
}

func (a *app) install(c *cli.Context, reg *plugins.Registry) error {
	for _, flag := range []string{"runtime", "code", "description", "selftest-args"} {
		if c.String(flag) == "" {
			return usage(c, "expected --%s", flag)
		}
	}
	code, err := a.readFile(c.Context, c.String("code"), textfile.MaxManifest)
	if err != nil {
		return err
	}
	manifest := plugins.Manifest{
		Name: c.Args().First(), Description: c.String("description"), Runtime: c.String("runtime"),
		TimeoutMs: int(c.Duration("timeout").Milliseconds()),
		Selftest:  &plugins.Selftest{Args: json.RawMessage(c.String("selftest-args")), ExpectContains: c.String("expect")},
	}
	if manifest.InputSchema, err = a.readFile(c.Context, c.String("schema"), textfile.MaxManifest); err != nil {
		return err
	}
	gate := plugins.Gate{Yolo: c.Bool("yes")}
	if a.canAsk() {
		gate.Confirm = func(question string) bool { return a.confirm(c.Context, question) }
	}
	record, err := reg.Install(c.Context, manifest, string(code), gate)
	if fault.Code(err) == fault.Denied && gate.Confirm == nil {
		err = fmt.Errorf("%w; read it, then pass --yes", err)
	}
	if err != nil {
		return err
	}
	return a.print(record, func() { a.printf("installed %s\n", record.Name) })
}

type uninstallOutput struct {
	Uninstalled string `json:"uninstalled"`
}

func (a *app) uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:      "uninstall",
		Usage:     "remove a tool from your library",
		ArgsUsage: "NAME",
		Action: a.withRegistry(1, func(c *cli.Context, reg *plugins.Registry) error {
			name := c.Args().First()
			if err := reg.Uninstall(c.Context, name); err != nil {
				return err
			}
			return a.print(uninstallOutput{name}, func() { a.printf("uninstalled %s\n", name) })
		}),
	}
}
