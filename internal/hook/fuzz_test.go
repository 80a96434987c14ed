package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var transcript = regexp.MustCompile(`(?i)transcript_path`)

func FuzzEvent(f *testing.F) {
	for _, name := range []string{"claude", "codex", "gemini"} {
		events, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
		if err != nil {
			f.Fatal(err)
		}
		for event := range bytes.Lines(events) {
			f.Add(event)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// A transcript is a file that the event names, and may be any on this machine.
		data = transcript.ReplaceAll(data, nil)
		for _, client := range []string{"claude", "codex", "cursor", "gemini", "vscode"} {
			if e, err := Parse(client, data); err == nil && e.Prompt != "" && e.Reply == nil {
				t.Fatalf("%s: a prompt that cannot be answered", client)
			}
		}
	})
}

func FuzzCommand(f *testing.F) {
	for _, command := range []string{
		"cd sub && python3 -u a.py x | tee log", "env A=1 timeout 5 ./a.sh; make -C d -j 2 all", "(npm --prefix w run build) || just -f j t &",
	} {
		f.Add(command, true)
		f.Add(command, false)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command string, failed bool) {
		call := Call{Command: command, Dir: dir}
		if failed {
			call.Error, call.ExitCode = "tool_failed", 1
		}
		if targets, timed := Targets(call, dir); len(targets) > 1 && (failed || timed) {
			t.Fatalf("one outcome is put down to %v", targets)
		}
	})
}
