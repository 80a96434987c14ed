//go:build integration && linux

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/plugins/plugins/internal/scratch"
	"github.com/plugins/plugins/internal/words"
	"github.com/plugins/plugins/plugins"
)

// useModel gives a box the real model, and a cache of vectors that outlasts it.
func useModel(tb testing.TB, box *scratch.Box) {
	model := os.Getenv("PLUGINS_TEST_MODEL")
	if model == "" {
		tb.Fatal("PLUGINS_TEST_MODEL is not set; see .ci/setup.d/model.sh")
	}
	box.Env = append(box.Env, "PLUGINS_MODEL="+model, "XDG_CACHE_HOME="+filepath.Join(scratch.Checkout(), "bin", "test", "cache"))
}

func readLines[T any](box *scratch.Box, path string) (list []T) {
	text, err := os.ReadFile(scratch.Shared(path))
	box.Check(err)
	for line := range bytes.Lines(text) {
		list = append(list, *new(T))
		box.Check(json.Unmarshal(line, &list[len(list)-1]))
	}
	return list
}

func evaluate(t *testing.T, suite string, model bool) (e plugins.Evaluation) {
	box, dir := scratch.New(t), scratch.Shared("routing/"+suite)
	if model {
		useModel(t, box)
	}
	switch suite {
	case "studio", "datateam":
		archive, err := txtar.ParseFile("../../plugins/testdata/" + suite + ".txtar")
		box.Check(err)
		for _, file := range archive.Files {
			box.Write(file.Name, string(file.Data))
		}
		dir = box.Project
	case "webshop":
		box.Check(os.CopyFS(box.Project, os.DirFS(filepath.Join(dir, "workspace"))))
	default:
		catalog, err := os.ReadFile(filepath.Join(dir, "catalog.jsonl"))
		box.Check(err)
		box.Write(".plugins/catalogs/tools.jsonl", string(catalog))
	}
	box.JSON(&e, "eval", filepath.Join(dir, "cases.jsonl"))
	t.Logf("%s: exact %.1f, hit@1 %.1f, recall@5 %.1f, chain F1 %.1f", suite, e.Exact, *e.HitAt1, *e.RecallAt5, *e.ChainF1)
	return e
}

// The floors lie a little under the figures of docs/quality.md.
func TestRoutingQuality(t *testing.T) {
	for _, floor := range []struct {
		model                                               bool
		hit, recall, f1, refuses, webshop, datateam, studio float64
	}{
		{false, 60, 67, 47, 35, 51, 63, 69},
		{true, 65, 73, 51.5, 41, 66, 70, 75},
	} {
		t.Run(fmt.Sprint("model=", floor.model), func(t *testing.T) {
			atLeast := func(name string, got, want float64) {
				if t.Logf("%s: %.1f", name, got); got < want {
					t.Errorf("%s is under %v", name, want)
				}
			}
			var hit, recall, f1 float64
			for _, suite := range []string{"bfcl-chain", "livemcp", "skillsbench", "toole-multi", "toole-single"} {
				e := evaluate(t, suite, floor.model)
				hit, recall, f1 = hit+*e.HitAt1/5, recall+*e.RecallAt5/5, f1+*e.ChainF1/5
				if suite == "toole-single" {
					atLeast("refuses", *e.Refuses, floor.refuses)
					atLeast("answers when it should", 100-*e.WronglyRefuses, 88)
				}
			}
			atLeast("mean hit@1", hit, floor.hit)
			atLeast("mean recall@5", recall, floor.recall)
			atLeast("mean chain F1", f1, floor.f1)
			atLeast("webshop exact", evaluate(t, "webshop", floor.model).Exact, floor.webshop)
			atLeast("datateam exact", evaluate(t, "datateam", floor.model).Exact, floor.datateam)
			atLeast("studio exact", evaluate(t, "studio", floor.model).Exact, floor.studio)
		})
	}
}

type catalogTool struct {
	Name        string `json:"name"`
	Group       string `json:"group"`
	Description string `json:"description"`
}

// scaleBox holds n real MCP tools, over and over under new names if need be.
func scaleBox(b *testing.B, n int) (*scratch.Box, []catalogTool) {
	box := scratch.New(b)
	tools := readLines[catalogTool](box, "routing/scale.jsonl")
	var catalog bytes.Buffer
	for i := range n {
		tool := tools[i%len(tools)]
		if i >= len(tools) {
			tool.Name, tool.Group = fmt.Sprint(tool.Name, "-", i/len(tools)), fmt.Sprint(tool.Group, "-", i/len(tools))
		}
		box.Check(json.NewEncoder(&catalog).Encode(tool))
	}
	box.Write(".plugins/catalogs/tools.jsonl", catalog.String())
	return box, tools
}

var scaleRequests = []string{
	"create an issue in the repository and send a message to the team channel",
	"what is the weather forecast for Berlin?",
	"list the tables of the database, then export the query results as a spreadsheet",
	"take a screenshot of the web page",
	"search my files for the latest invoice and order a pizza",
}

// warmRoutes returns work that routes each request in a registry that stays open.
func warmRoutes(b *testing.B, box *scratch.Box) func() {
	box.Run("scan")
	reg, err := plugins.Open(b.Context(), plugins.Options{Dir: box.Project, Env: box.Env})
	box.Check(err)
	b.Cleanup(func() { reg.Close() })
	return func() {
		for _, request := range scaleRequests {
			_, err := reg.Route(b.Context(), request, plugins.RouteOptions{NoRecord: true})
			box.Check(err)
		}
	}
}

func BenchmarkWarmRouteBesidePlainFTS5(b *testing.B) {
	box, tools := scaleBox(b, 8231)
	plain, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "plain.db"))
	box.Check(err)
	defer plain.Close()
	list, err := json.Marshal(tools)
	box.Check(err)
	_, err = plain.Exec(`CREATE VIRTUAL TABLE t USING fts5 (name, description, tokenize = porter);
		INSERT INTO t SELECT value ->> 'name', value ->> 'description' FROM json_each(?)`, string(list))
	box.Check(err)
	ms := scratch.SideBySide(b, warmRoutes(b, box), func() {
		for _, request := range scaleRequests {
			// It is spared the stop words too.
			var terms []string
			for word := range words.Split(request) {
				if !words.IsStop(word) {
					terms = append(terms, word)
				}
			}
			box.Check(plain.QueryRow("SELECT count(*) FROM (SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank LIMIT 20)",
				strings.Join(terms, " OR ")).Scan(new(int)))
		}
	})
	b.ReportMetric(ms[0]/ms[1], "x-fts5")
	b.ReportMetric(ms[0]/float64(len(scaleRequests)), "ms")
}

func BenchmarkRouteOverTenTimesTheTools(b *testing.B) {
	small, _ := scaleBox(b, 8231)
	large, _ := scaleBox(b, 82310)
	ms := scratch.SideBySide(b, warmRoutes(b, large), warmRoutes(b, small),
		ours(large, "route", scaleRequests[0]), ours(small, "route", scaleRequests[0]))
	b.ReportMetric(ms[0]/ms[1], "x-tenth-warm")
	b.ReportMetric(ms[2]/ms[3], "x-tenth-cold")
}

func BenchmarkColdRouteWithTheModel(b *testing.B) {
	box, _ := scaleBox(b, 1000)
	useModel(b, box)
	box.Run("scan")
	ms := scratch.SideBySide(b, ours(box, "route", scaleRequests[0]), timed(box, func() *exec.Cmd {
		return exec.Command("/usr/bin/python3", "-c", "import argparse, json, pathlib, re, subprocess")
	}))
	b.ReportMetric(ms[0]/ms[1], "x-python")
	b.ReportMetric(ms[0], "ms")
	b.ReportMetric(peakMB(box, "route", scaleRequests[0]), "MB")
}
