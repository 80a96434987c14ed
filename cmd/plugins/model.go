package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/plugins"
)

func (a *app) modelCommand() *cli.Command {
	return &cli.Command{
		Name:  "model",
		Usage: "manage the sentence model, which lets routes match by meaning",
		Description: "PLUGINS_MODEL is off, a model's folder, or the name of a pulled model.\n" +
			"When it is unset, the model that was pulled last is used.",
		Subcommands: []*cli.Command{{
			Name:      "pull",
			Usage:     "fetch a model from huggingface.co, or from HF_ENDPOINT, and use it",
			ArgsUsage: "[NAME]",
			Description: "NAME defaults to the name in PLUGINS_MODEL, else to " + model.Default + ".\n\n" +
				examples("plugins model pull", "plugins model pull intfloat/e5-small-v2"),
			Action: a.modelPull,
		}, {
			Name:   "status",
			Usage:  "show which model is in use, and check it",
			Action: a.modelStatus,
		}, {
			Name:      "remove",
			Usage:     "delete a pulled model and its cached vectors, or without NAME all of them",
			ArgsUsage: "[NAME]",
			Action:    a.modelRemove,
		}},
	}
}

// modelName returns the optional argument. An empty one is refused, lest an
// unset shell variable remove every model.
func modelName(c *cli.Context) (string, error) {
	if c.Args().Present() && c.Args().First() == "" {
		return "", usage(c, "NAME is empty")
	}
	return c.Args().First(), wantArguments(c, min(c.NArg(), 1))
}

func (a *app) modelPull(c *cli.Context) error {
	name, err := modelName(c)
	if err != nil {
		return err
	}
	pulled, err := plugins.PullModel(c.Context, name, a.options)
	if err != nil {
		return err
	}
	return a.print(pulled, func() { a.printf("%s is ready (%s).\n", pulled.Name, megabytes(pulled.Bytes)) })
}

func (a *app) modelStatus(c *cli.Context) error {
	if err := wantArguments(c, 0); err != nil {
		return err
	}
	status, err := plugins.CheckModel(c.Context, a.options)
	if err != nil {
		return err
	}
	return a.print(status, func() {
		switch m := status.Model; {
		case status.Status == "off":
			a.printf("The model is off (PLUGINS_MODEL=off), so routes match by words alone.\n")
		case m == nil:
			a.printf("No model has been pulled, so routes match by words alone. To match by meaning too, run: plugins model pull\n")
		case m.Revision == "":
			a.printf("The model in %s is in use, and works.\n", m.Path)
		default:
			a.printf("%s is in use, and intact.\n  revision  %s\n  size      %s\n  folder    %s\n", m.Name, m.Revision, megabytes(m.Bytes), m.Path)
		}
		for _, pulled := range status.Pulled {
			if status.Model == nil || pulled != *status.Model {
				a.printf("Pulled, but not in use: %s (%s)\n", pulled.Name, megabytes(pulled.Bytes))
			}
		}
	})
}

type modelRemoveOutput struct {
	Removed []plugins.ModelInfo `json:"removed"`
}

func (a *app) modelRemove(c *cli.Context) error {
	name, err := modelName(c)
	if err != nil {
		return err
	}
	removed, err := plugins.RemoveModel(c.Context, name, a.options)
	if err != nil {
		return err
	}
	return a.print(modelRemoveOutput{removed}, func() {
		if len(removed) == 0 {
			a.note("No model had been pulled.")
		}
		for _, m := range removed {
			a.printf("Removed %s (%s).\n", m.Name, megabytes(m.Bytes))
		}
	})
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
