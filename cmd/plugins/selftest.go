package main

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plugins/plugins/plugins"
)

type selftestOutput struct {
	OK    bool     `json:"ok"`
	Steps []string `json:"steps"`
}

// selftest runs the whole loop on tools of its own, with a home folder of its own.
func (a *app) selftest(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "plugins-selftest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	workspace := filepath.Join(dir, "workspace")
	if err := writeSelftestTools(workspace); err != nil {
		return err
	}
	reg, err := plugins.Open(ctx, plugins.Options{
		Dir: workspace, Env: []string{"HOME=" + filepath.Join(dir, "home"), "PATH=" + os.Getenv("PATH"), "PLUGINS_MODEL=off"},
	})
	if err != nil {
		return err
	}
	defer reg.Close()

	loop := selftestLoop{reg}
	output := selftestOutput{OK: true}
	for _, step := range []struct {
		name string
		run  func(context.Context) (got, want any, err error)
	}{
		{"scan", loop.scan}, {"route", loop.routeTo("greet")}, {"exec", loop.exec},
		{"report", loop.report}, {"learn", loop.routeTo("welcome")}, {"sql", loop.sql},
	} {
		got, want, err := step.run(ctx)
		if err == nil && got != want {
			err = fmt.Errorf("got %v, want %v", got, want)
		}
		if err != nil {
			return fmt.Errorf("selftest: %s: %w", step.name, err)
		}
		output.Steps = append(output.Steps, step.name)
	}
	return a.print(output, func() {
		for _, step := range output.Steps {
			a.printf("ok  %s\n", step)
		}
		a.printf("selftest passed\n")
	})
}

func writeSelftestTools(workspace string) error {
	for path, text := range map[string]string{
		"scripts/greet.sh":                "#!/bin/sh\n# Greet a visitor by name.\necho \"hello $1\"\n",
		"scripts/crash.sh":                "#!/bin/sh\n# Stop with an error.\nexit 3\n",
		".claude/skills/welcome/SKILL.md": "---\ndescription: Greet a visitor by name.\n---\nSay hello.\n",
	} {
		path = filepath.Join(workspace, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

type selftestLoop struct{ reg *plugins.Registry }

func (l selftestLoop) scan(ctx context.Context) (got, want any, err error) {
	if _, err := l.reg.Scan(ctx, plugins.ScanOptions{}); err != nil {
		return nil, nil, err
	}
	record, err := l.reg.Show(ctx, "greet")
	if err != nil {
		return nil, nil, err
	}
	return record.Description, "Greet a visitor by name.", nil
}

// routeTo expects the same request to go to the script at first, and to the skill
// once the script is benched.
func (l selftestLoop) routeTo(name string) func(context.Context) (got, want any, err error) {
	return func(ctx context.Context) (got, want any, err error) {
		route, err := l.reg.Route(ctx, "greet a visitor, then bake some bread", plugins.RouteOptions{})
		if err != nil {
			return nil, nil, err
		}
		var chain []string
		for _, link := range route.Chain {
			chain = append(chain, link.Name)
		}
		return fmt.Sprint(chain, route.Uncovered), "[" + name + "] [bake some bread]", nil
	}
}

func (l selftestLoop) exec(ctx context.Context) (got, want any, err error) {
	result, err := l.reg.Exec(ctx, "crash", plugins.ExecOptions{Args: []string{"world"}, Fallbacks: []string{"greet"}})
	if err != nil {
		return nil, nil, err
	}
	return result.Stdout, "hello world\n", nil
}

func (l selftestLoop) report(ctx context.Context) (got, want any, err error) {
	failure := plugins.Outcome{Plugin: "greet"}
	records, err := l.reg.Report(ctx, failure, failure, failure)
	if err != nil {
		return nil, nil, err
	}
	return records[0].BenchedUntil != "", true, nil
}

func (l selftestLoop) sql(ctx context.Context) (got, want any, err error) {
	var runs int
	err = l.reg.Query(ctx, "SELECT plugin FROM runs", func(rows *sql.Rows) error {
		for rows.Next() {
			runs++
		}
		return nil
	})
	return runs, 5, err
}
