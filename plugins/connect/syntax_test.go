package connect

import (
	"strings"
	"testing"
)

func must(t *testing.T) func(string, error) string {
	return func(text string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAnEntryFollowsTheLayoutAndLeavesNoTrace(t *testing.T) {
	for name, c := range map[string]struct{ file, before, after string }{
		"empty object": {"a.json", "{\n  \"s\": {}\n}\n", "{\n  \"s\": {\n    \"p\": {\n      \"k\": 1\n    }\n  }\n}\n"},
		"tabs":         {"a.json", "{\n\t\"s\": {\n\t\t\"a\": 1\n\t}\n}", "{\n\t\"s\": {\n\t\t\"a\": 1,\n\t\t\"p\": {\n\t\t\t\"k\": 1\n\t\t}\n\t}\n}"},
		"one line":     {"a.json", `{"s":{"a":1e400}}`, `{"s":{"a":1e400,"p":{"k":1}}}`},
		"CRLF":         {"a.json", "{\r\n \"s\": {\r\n  \"a\": 1\r\n }\r\n}\r\n", "{\r\n \"s\": {\r\n  \"a\": 1,\r\n  \"p\": {\r\n   \"k\": 1\r\n  }\r\n }\r\n}\r\n"},
		"comment after the last": {"a.json", "{\n \"s\": {\n  \"a\": 1 // mine\n  // \"b\": 2\n }\n}",
			"{\n \"s\": {\n  \"a\": 1, // mine\n  // \"b\": 2\n  \"p\": {\n   \"k\": 1\n  }\n }\n}"},
		"trailing comma": {"a.json", "{\n \"s\": {\n  \"a\": 1, // mine\n },\n}", "{\n \"s\": {\n  \"a\": 1, // mine\n  \"p\": {\n   \"k\": 1\n  },\n },\n}"},
		"only a comment": {"a.json", "{\n \"s\": {\n  // none yet\n }\n}", "{\n \"s\": {\n  // none yet\n  \"p\": {\n   \"k\": 1\n  }\n }\n}"},
		"repeated key":   {"a.json", `{"s":{},"s":{"a":1}}`, `{"s":{},"s":{"a":1,"p":{"k":1}}}`},
		"table":          {"a.toml", "x = 1 # mine\n\n[s.a]\nk = 2\n", "x = 1 # mine\n\n[s.a]\nk = 2\n\n[s.p]\nk = 1\n"},
		"table, CRLF":    {"a.toml", "x = 1\r\n", "x = 1\r\n\r\n[s.p]\r\nk = 1\r\n"},
		"header in text": {"a.toml", "x = '''\n[s.p]\n'''\n", "x = '''\n[s.p]\n'''\n\n[s.p]\nk = 1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s, path := syntaxOf(c.file), []string{"s", "p"}
			after := must(t)(s.put(c.before, path, map[string]int{"k": 1}))
			wantText(t, after, c.after)
			back, _, err := s.cut(after, path)
			wantText(t, must(t)(back, err), c.before)
		})
	}
}

func TestAListItemLeavesNoTrace(t *testing.T) {
	for _, c := range []struct {
		file, before, after string
		at                  int
	}{
		{"a.json", `{"s": {"l": ["a", "b"]}}`, `{"s": {"l": ["a", "b", "n"]}}`, 2},
		{"a.json", "{\"s\": {\"l\": [\"a\" // why\n]}}", "{\"s\": {\"l\": [\"a\", // why\n\"n\"\n]}}", 1},
		{"a.toml", "[s]\nl = [] # none\n", "[s]\nl = [\"n\"] # none\n", 0},
		{"a.toml", "s.l = ['a']", "s.l = [\"n\", 'a']", 0},
		{"a.toml", "[s]\nl = [\n\t'a',\n]\n", "[s]\nl = [\n\t\"n\",\n\t'a',\n]\n", 0},
		{"a.toml", "[s]\nl = [ # why\n  {name = 'a'},\n]\n", "[s]\nl = [ # why\n  \"n\",\n  {name = 'a'},\n]\n", 0},
	} {
		s, path := syntaxOf(c.file), []string{"s", "l"}
		after := must(t)(s.add(c.before, path, "n"))
		wantText(t, after, c.after)
		wantText(t, must(t)(s.drop(after, path, c.at)), c.before)
	}
}

func TestAListIsMadeInItsTable(t *testing.T) {
	path := []string{"s", "l"}
	wantText(t, must(t)(tomlSyntax{}.add("[s]\nk = 1\n\n[s.env]\n", path, "n")), "[s]\nk = 1\nl = [\"n\"]\n\n[s.env]\n")
	wantText(t, must(t)(tomlSyntax{}.add("k = 1", path, "n")), "k = 1\n\n[s]\nl = [\"n\"]\n")
}

func TestAnEntryThatWasCutComesBack(t *testing.T) {
	for _, c := range []struct{ file, before, without, back string }{
		{"a.json", "{\"s\": {\n  // first\n  \"p\": {\"k\": 1 /* in */},\n  // second\n  \"q\": 2\n}}", "{\"s\": {\n  // first\n  // second\n  \"q\": 2\n}}", ""},
		{"a.json", "{\"s\": {\n  \"a\": 1,\n  \"p\": {},\n  \"q\": 2\n}}", "{\"s\": {\n  \"a\": 1,\n  \"q\": 2\n}}", ""},
		{"a.toml", "[s.p]\n# in\nk = [\n 1,\n]\n\n[t]\n\n[s.\"p\".env]\nA = 'b'\n", "\n[t]\n", "\n[t]\n\n[s.p]\n# in\nk = [\n 1,\n]\n[s.\"p\".env]\nA = 'b'\n"},
		{"a.toml", "[s]\np = {k = 1}\nq.k = 2\n", "[s]\nq.k = 2\n", "[s]\nq.k = 2\n\n[s.p]\nk = 1\n"},
	} {
		s, path := syntaxOf(c.file), []string{"s", "p"}
		without, clip, err := s.cut(c.before, path)
		wantText(t, must(t)(without, err), c.without)
		if c.back == "" {
			c.back = c.before
		}
		wantText(t, must(t)(s.paste(without, path, clip)), c.back)
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.json", `{"s": []}`, "s: expected an object"},
		{"a.json", `{"s": "text"}`, "s: expected an object"},
		{"a.json", `[]`, "expected a JSON object"},
		{"a.json", "{\n\"token\": hunter2}", "not valid JSON: line 2, column 10"},
		{"a.toml", "s = {a = {k = 1}}", "give it a [table] of its own"},
	} {
		_, err := syntaxOf(c.file).put(c.text, []string{"s", "p"}, map[string]int{"k": 1})
		if err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

// An edit either fails or changes nothing but its own entry, and can be undone.
func FuzzEdits(f *testing.F) {
	f.Add("{\n \"s\": {\n  \"a\": [1], // mine\n },\n \"t\": null\n}", false)
	f.Add("x = '''\n[s.p]\n'''\n[s.a] # mine\nk = [\n 1,\n]\n[[t]]\nu.v = {w = 1}", true)
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		var s syntax = jsonSyntax{}
		if isTOML {
			s = tomlSyntax{}
		}
		path, entry := []string{"s", "p"}, map[string]int{"k": 1}
		before, err := s.decode(text)
		if err != nil || lookup(before, "s") != nil && tableAt(before, "s") == nil {
			return
		} else if _, taken := tableAt(before, "s")["p"]; taken {
			return
		}
		edited, err := s.put(text, path, entry)
		if err != nil {
			return
		}
		if after, err := s.decode(edited); err != nil || !same(lookup(after, path...), entry) {
			t.Fatalf("%q: %v", edited, err)
		}
		undone, _, err := s.cut(edited, path)
		after, err := s.decode(must(t)(undone, err))
		for _, settings := range []map[string]any{before, after} {
			if len(tableAt(settings, "s")) == 0 {
				delete(settings, "s")
			}
		}
		if err != nil || len(before)+len(after) > 0 && !same(before, after) {
			t.Fatalf("%q: %v", undone, err)
		}
	})
}
