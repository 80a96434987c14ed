package connect

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// syntax edits a settings file as text, so that all else in it stays as it was.
// A path is the keys that lead to a value; missing tables on the way are made.
type syntax interface {
	decode(text string) (map[string]any, error)
	// put adds an entry that is not there.
	put(text string, path []string, value any) (string, error)
	// replace changes a string.
	replace(text string, path []string, value string) (string, error)
	// cut removes an entry, and paste brings it back.
	cut(text string, path []string) (string, clipping, error)
	paste(text string, path []string, clip clipping) (string, error)
	// add adds an item to a list, and drop removes the item at an index.
	add(text string, path []string, item any) (string, error)
	drop(text string, path []string, index int) (string, error)
}

// clipping is an entry as its author wrote it.
type clipping struct {
	Text string `json:"text"`
	// At is its place among its neighbours, and Lead what stood before it.
	At   int    `json:"at,omitempty"`
	Lead string `json:"lead,omitempty"`
}

func syntaxOf(path string) syntax {
	if filepath.Ext(path) == ".toml" {
		return tomlSyntax{}
	}
	return jsonSyntax{}
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// lookup returns the value at a path, or nil.
func lookup(value any, path ...string) any {
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func listAt(value any, path ...string) []any {
	list, _ := lookup(value, path...).([]any)
	return list
}

func tableAt(value any, path ...string) map[string]any {
	table, _ := lookup(value, path...).(map[string]any)
	return table
}

func stringAt(value any, path ...string) string {
	text, _ := lookup(value, path...).(string)
	return text
}

// stringsAt returns the strings of a list, or a lone string as a list of one.
func stringsAt(value any, path ...string) (list []string) {
	for _, item := range append([]any{lookup(value, path...)}, listAt(value, path...)...) {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list
}

// encode returns plain data as JSON, on one line if indent is empty.
func encode(value any, prefix, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if indent != "" {
		encoder.SetIndent(prefix, indent)
	}
	_ = encoder.Encode(value) // plain data cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

// same reports whether two values say the same, whatever their Go types.
func same(a, b any) bool { return encode(plain(a), "", "") == encode(plain(b), "", "") }

// plain turns structs into maps.
func plain(value any) (data any) {
	_ = json.Unmarshal([]byte(encode(value, "", "")), &data) // it was just encoded
	return data
}
