// Package term prints to terminals and pipes: safe text, tables and progress.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Width returns the columns of the terminal behind a stream, or 0 if it is not one.
func Width(stream any) int {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool { return Width(stream) > 0 }

// Unsafe reports whether r could move the cursor, start an escape sequence or
// reorder the text around it.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// Text drops the unsafe characters from s, except line ends and tabs.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// Spelled is [Text] for what a person is to approve: a character that could hide
// part of it is spelled out, not dropped.
func Spelled(s string) string {
	var shown strings.Builder
	for _, r := range s {
		if Unsafe(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&shown, "<%U>", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Line makes s safe to print as one line or one cell.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, Text(s))
}

// Styles, as SGR parameters.
const (
	Bold   = "1"
	Dim    = "2"
	Red    = "31"
	Green  = "32"
	Yellow = "33"
)

// Paint returns s as a safe line, styled if w is a terminal that wants colour.
func Paint(w io.Writer, style, s string) string {
	if s = Line(s); !IsTerminal(w) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func runeColumns(r rune) int {
	if r < 0x300 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func columns(s string) (n int) {
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

// Cut shortens s to at most limit columns, marking the cut.
func Cut(s string, limit int) string {
	if columns(s) <= limit {
		return s
	}
	used := 0
	for i, r := range s {
		if used += runeColumns(r); used >= limit {
			return s[:i] + "…"
		}
	}
	return s
}
