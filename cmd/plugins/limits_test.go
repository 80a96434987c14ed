//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/plugins/plugins/internal/scratch"
)

// memoryCap bounds the data segment, in KiB. It is the size of the largest input
// that is accepted, and twice that again.
const memoryCap = "-d 786432"

// padded returns head and tail with filler between, size bytes in all.
func padded(head, filler, tail string, size int) string {
	room := size - len(head) - len(tail)
	return head + strings.Repeat(filler, room/len(filler)) + strings.Repeat(" ", room%len(filler)) + tail
}

func TestEachLimitJustUnderAndOver(t *testing.T) {
	const mib = 1 << 20
	scanOf := func(path, head, filler, tail string) func(*scratch.Box, int) []string {
		return func(box *scratch.Box, size int) []string {
			box.Write(path, padded(head, filler, tail, size))
			return []string{"list"}
		}
	}
	for name, test := range map[string]struct {
		limit         int
		works, refuse string
		prepare       func(box *scratch.Box, size int) (args []string)
	}{
		"skill":    {4 * mib, "Knit", "4 MiB", scanOf(".claude/skills/a/SKILL.md", "---\ndescription: Knit.\n---\n", "purl one\n", "")},
		"script":   {4 * mib, "Knit", "4 MiB", scanOf("scripts/a.py", `"""Knit."""`+"\n", "x = f(1)\n", "")},
		"manifest": {4 * mib, "npm:knit", "4 MiB", scanOf("package.json", `{"scripts": {"knit": "true"}`, " ", "}")},
		"config":   {64 * mib, "knitter", "64 MiB", scanOf(".mcp.json", `{"mcpServers": {"knitter": {"command": "true"}}`, " ", "}")},
		"catalog": {256 * mib, "Knit", "256 MiB",
			scanOf(".plugins/catalogs/a.jsonl", `{"name": "a", "description": "Knit."}`+"\n", strings.Repeat(" ", 4095)+"\n", "")},
		"nesting": {100, "Knit", "100 levels", func(box *scratch.Box, depth int) []string {
			nested := strings.Repeat(`{"not": `, depth-2) + "{}" + strings.Repeat("}", depth-2)
			box.Write(".plugins/catalogs/a.jsonl", `{"name": "a", "description": "Knit.", "input_schema": `+nested+"}")
			return []string{"list"}
		}},
		"request": {64 << 10, "scripts/a.sh", "64 KiB", func(box *scratch.Box, size int) []string {
			box.Write("scripts/a.sh", "# Knit a scarf.\n")
			return []string{"route", "--json", padded("", "Knit a scarf. ", "", size)}
		}},
		"output": {16 * mib, `"ok":true`, "16 MiB", func(box *scratch.Box, size int) []string {
			box.Write("scripts/a.sh", fmt.Sprintf("yes | head -c %d\n", size))
			return []string{"exec", "--json", "a"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for size, want := range map[int]string{test.limit: test.works, test.limit + 1: "limit of " + test.refuse} {
				box := scratch.New(t)
				stdout, stderr, _ := underLimit(box, memoryCap, test.prepare(box, size)...)
				if !strings.Contains(stdout, want) || size == test.limit && strings.Contains(stdout+stderr, "limit of") {
					t.Errorf("at %d: want %q in:\n%.500s\n%.500s", size, want, stdout, stderr)
				}
				box.Check(os.RemoveAll(box.Project))
			}
		})
	}
}
