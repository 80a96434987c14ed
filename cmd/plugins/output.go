package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/plugins/plugins/internal/term"
	"github.com/plugins/plugins/plugins"
)

// print writes data as JSON if that was asked for, and otherwise calls plain.
func (a *app) print(data any, plain func()) error {
	if a.json {
		return a.printJSON(data)
	}
	a.bar.Clear()
	plain()
	return nil
}

// printJSON writes one value: indented on a terminal, on one line elsewhere.
func (a *app) printJSON(data any) error {
	indent := ""
	if term.IsTerminal(a.stdout) {
		indent = "  "
	}
	text, err := encodeJSON(data, indent)
	if err == nil {
		a.bar.Clear()
		_, err = a.stdout.Write(text)
	}
	return err
}

// encodeJSON returns data and a line end, with every character that could drive
// a terminal escaped.
func encodeJSON(data any, indent string) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(data); err != nil {
		return nil, err
	}
	// The encoder has escaped those below the space.
	missed := func(r rune) bool { return r > ' ' && term.Unsafe(r) }
	if !bytes.ContainsFunc(buffer.Bytes(), missed) {
		return buffer.Bytes(), nil
	}
	var text []byte
	for _, r := range buffer.String() {
		if missed(r) {
			text = fmt.Appendf(text, `\u%04x`, r)
		} else {
			text = append(text, string(r)...)
		}
	}
	return text, nil
}

// printf writes data to stdout, without the characters that could drive a terminal.
func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprint(a.stdout, term.Text(fmt.Sprintf(format, args...)))
}

// note writes a line to stderr, likewise.
func (a *app) note(format string, args ...any) {
	a.bar.Clear()
	_, _ = fmt.Fprintln(a.stderr, term.Text(fmt.Sprintf(format, args...)))
}

// noteEmpty tells a new user where tools would have been found.
func (a *app) noteEmpty(reg *plugins.Registry) {
	a.note("No tools found in %s or your home folder. They are looked for in:\n  %s", reg.Workspace(), strings.Join(reg.Locations(), "\n  "))
}

// count returns "1 tool" or "2 tools".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func milliseconds(ms *int64) string {
	if ms == nil {
		return "-"
	}
	return fmt.Sprintf("%d ms", *ms)
}
