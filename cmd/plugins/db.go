package main

import (
	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/plugins"
)

func (a *app) dbCommand() *cli.Command {
	return &cli.Command{
		Name:  "db",
		Usage: "look after the database",
		Subcommands: []*cli.Command{{
			Name:        "path",
			Usage:       "print where the workspace's database is",
			Description: examples(`sqlite3 "$(plugins db path)"`),
			Action:      a.dbPath,
		}},
	}
}

type pathOutput struct {
	Path string `json:"path"`
}

func (a *app) dbPath(c *cli.Context) error {
	if err := wantArguments(c, 0); err != nil {
		return err
	}
	path, err := plugins.DatabasePath(a.options)
	if err != nil {
		return err
	}
	return a.print(pathOutput{path}, func() { a.printf("%s\n", path) })
}
