package discover

import (
	"errors"
	"strconv"
	"strings"
)

// header is the front matter of a Markdown file: each key with the raw text after
// its colon, further lines included.
//
// It is read as authors mean it and not as YAML, which rejects nearly half of real
// command headers and cuts a description short at " #".
type header map[string]string

// splitFrontMatter returns a Markdown file's header, which may be empty, and body.
func splitFrontMatter(text string) (header, string, error) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return header{}, strings.TrimSpace(text), nil
	}
	end := 0
	for line := range strings.Lines(rest) {
		if fence := strings.TrimRight(line, " \t\n"); fence == "---" || fence == "..." {
			return parseHeader(rest[:end]), strings.TrimSpace(rest[end+len(line):]), nil
		}
		end += len(line)
	}
	if _, _, ok := cutKey(strings.TrimSpace(rest)); ok {
		return nil, "", errors.New("line 1: the front matter is not closed by a line of ---")
	}
	return header{}, strings.TrimSpace(rest), nil
}

// parseHeader splits a mapping at the keys that are no deeper than its first.
func parseHeader(text string) header {
	h := header{}
	key, start, offset, depth := "", 0, 0, -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if next, value, ok := cutKey(content); ok && (depth < 0 || indent <= depth) {
			if depth >= 0 {
				h[key] = text[start:offset]
			}
			key, start, depth = next, offset+len(line)-len(value), indent
		}
		offset += len(line)
	}
	if depth >= 0 {
		h[key] = text[start:]
	}
	return h
}

// cutKey splits a line at the colon after its key.
func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.Trim(key, `"' `)
	if !ok || key == "" || key[0] == '-' || strings.HasPrefix(value, "//") {
		return "", "", false
	}
	for i := range len(key) {
		if c := key[i]; !isWordByte(c) && c != '-' && c != '.' {
			return "", "", false
		}
	}
	return strings.ToLower(key), value, true
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

// text returns a value as prose on one line.
func (h header) text(key string) string {
	first, rest, _ := strings.Cut(h[key], "\n")
	first = strings.TrimSpace(first)
	mark := uncommented(first)
	block := hasAnyPrefix(mark, "|", ">") && strings.Trim(mark[1:], "+-123456789") == ""
	var words []string
	if !block {
		words = strings.Fields(first)
	}
	for line := range strings.Lines(rest) {
		if line[0] != '#' {
			words = append(words, strings.Fields(line)...)
		}
	}
	value := strings.Join(words, " ")
	if block {
		return value
	}
	if value == "~" || value == "null" {
		return ""
	}
	return unquote(value)
}

// word returns a short value, such as a name or a version, without a comment after it.
func (h header) word(key string) string { return uncommented(h.text(key)) }

func uncommented(value string) string {
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

// flag returns a boolean in any of its spellings, or else the fallback.
func (h header) flag(key string, fallback bool) bool {
	switch strings.ToLower(h.word(key)) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	return fallback
}

// section returns a nested mapping, written as a block or in braces.
func (h header) section(key string) header {
	if inner, ok := strings.CutPrefix(strings.TrimSpace(h[key]), "{"); ok {
		pairs := strings.Split(strings.TrimSuffix(inner, "}"), ",")
		for i, pair := range pairs {
			pairs[i] = strings.TrimSpace(pair)
		}
		return parseHeader(strings.Join(pairs, "\n"))
	}
	return parseHeader(h[key])
}

// unquote returns a quoted value's text. A value that only begins with a quoted
// phrase stays as it is.
func unquote(value string) string {
	if value == "" || value[0] != '"' && value[0] != '\'' {
		return value
	}
	quote := value[0]
	var text strings.Builder
	for rest := value[1:]; rest != ""; {
		switch {
		case quote == '\'' && strings.HasPrefix(rest, "''"):
			text.WriteByte('\'')
			rest = rest[2:]
		case rest[0] == quote && (len(rest) == 1 || strings.HasPrefix(rest[1:], " #")):
			return text.String()
		case quote == '"' && rest[0] == '\\':
			rest = unescape(&text, rest)
		default:
			text.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return value
}

// unescape writes what the backslash escape at the start of text stands for, and
// returns the rest. An unknown escape keeps its backslash.
func unescape(out *strings.Builder, text string) string {
	if r, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
		out.WriteRune(r)
		return rest
	}
	if !hasAnyPrefix(text[1:], "'", "/", " ", "\n") {
		out.WriteByte('\\')
	}
	return text[1:]
}

// firstParagraph returns the first prose of a Markdown text, or else its first heading.
func firstParagraph(body string) string {
	var heading string
	var lines []string
	fenced, comment := false, false
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		prose := false
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced:
		case comment || strings.HasPrefix(line, "<!--"):
			comment = !strings.Contains(line, "-->")
		case strings.HasPrefix(line, "#"):
			if heading == "" {
				heading = strings.Trim(line, "# ")
			}
		default:
			prose = strings.Trim(line, "-=*_> ") != ""
		}
		if prose {
			lines = append(lines, strings.TrimPrefix(line, "> "))
		} else if len(lines) > 0 {
			break
		}
	}
	if len(lines) == 0 {
		return heading
	}
	return strings.Join(lines, " ")
}
