package shape

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// wantError fails unless err holds want, or both are empty.
func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func check(s *Shape, text string) error {
	value, err := Parse([]byte(text))
	if err != nil {
		return err
	}
	return s.Check("input", value)
}

func TestStrictRefusesSchemasOutsideTheSubset(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type": "object", "description": "x", "additionalProperties": true}`: "",
		`{}`:                                   `type: expected "object" or`,
		`[]`:                                   "top level: expected an object, found a list",
		`{"type": ["string", "null"]}`:         "type: expected",
		`{"type": "string", "pattern": "a"}`:   "pattern: unknown field; expected one of: additionalProperties",
		`{"type": "string", "minimum": 1}`:     `minimum: expected the type integer or number beside it, found "string"`,
		`{"type": "integer", "minLength": 1}`:  "minLength: expected the type string",
		`{"type": "string", "properties": {}}`: "properties: expected the type object",
		`{"type": "object", "items": {"type": "null"}}`:          "items: expected the type array",
		`{"type": "array"}`:                                      "items: expected the schema of the items",
		`{"type": "array", "items": {}}`:                         "items.type: expected",
		`{"type": "string", "enum": []}`:                         "enum: expected at least one",
		`{"type": "string", "minLength": -1}`:                    "minLength: expected an integer from 0",
		`{"type": "number", "minimum": 2, "maximum": 1}`:         "minimum: expected at most the maximum, 1, found 2",
		`{"type": "number", "maximum": 1e999}`:                   "maximum: expected a number",
		`{"type": "object", "required": ["a"]}`:                  `required: expected names that are among the properties, found "a"`,
		`{"type": "object", "additionalProperties": 1}`:          "expected a boolean or an object",
		`{"type": "object", "additionalProperties": {}}`:         "additionalProperties.type: expected",
		`{"type": "object", "properties": {"a": {"type": "x"}}}`: "properties.a.type: expected",
		"{\n\"type\": \"object\",\n}":                            "line 3: expected JSON",
		`{"type": "null"} {}`:                                    "more text follows",
		``:                                                       "the end of the text",
		strings.Repeat("[", 101):                                 "limit of 100 levels",
	} {
		_, err := Strict([]byte(schema))
		wantError(t, schema, err, want)
	}
}

const wideSchema = `{"type": "object", "required": ["s"], "additionalProperties": {"type": "boolean"}, "properties": {
	"s": {"type": "string", "minLength": 2},
	"i": {"type": "integer", "minimum": 1, "maximum": 9007199254740992},
	"n": {"type": "number"},
	"e": {"type": "number", "enum": [1, 2.5]},
	"l": {"type": "array", "items": {"type": "object", "additionalProperties": false}}}}`

func TestStrictChecksValues(t *testing.T) {
	s, err := Strict([]byte(wideSchema))
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{
		`{"s": "éé", "i": 9007199254740992, "n": 1, "e": 1.0, "l": [{}], "x": true}`: "",
		`{}`:                                 "input.s: expected a string of at least 2 characters, found nothing",
		`{"s": "  é\n"}`:                     "input.s: expected a string of at least 2 characters",
		`{"s": "ab", "i": 0}`:                "input.i: expected an integer from 1 to",
		`{"s": "ab", "i": 9007199254740993}`: "input.i",
		`{"s": "ab", "i": 1.0}`:              "input.i",
		`{"s": "ab", "i": true}`:             "input.i",
		`{"s": "ab", "n": 1e999}`:            "input.n",
		`{"s": "ab", "n": NaN}`:              "expected JSON",
		`{"s": "ab", "e": 2}`:                "input.e: expected 1 or 2.5, found 2",
		`{"s": "ab", "l": [{}, {"a": 1}]}`:   "input.l[1].a: unknown field",
		`{"s": "ab", "x": null}`:             "input.x: expected a boolean, found null",
	} {
		wantError(t, value, check(s, value), want)
	}
}

func TestShallowChecksOnlyTheTopLevel(t *testing.T) {
	s, err := Shallow("", []byte(`{"type": "object", "$defs": {}, "required": ["a"], "additionalProperties": false, "properties": {
		"a": {"type": ["string", "null"], "minLength": 5, "enum": ["x"]},
		"b": {"type": "array", "items": {"type": "string"}},
		"c": {"anyOf": [{"type": "string"}]}, "d": true}}`))
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{
		`{"a": "", "b": [1], "c": 1, "d": 1}`: "",
		`{"a": null}`:                         "",
		`{}`:                                  "input.a: expected a string or null, found nothing",
		`{"a": 1}`:                            "input.a: expected a string or null, found 1",
		`{"a": "", "z": 1}`:                   "input.z: unknown field",
		`[]`:                                  "input: expected an object",
	} {
		wantError(t, value, check(s, value), want)
	}
	_, err = Shallow("args", []byte(`{"type": "string"}`))
	wantError(t, "a schema for a string", err, `args.type: expected "object", found "string"`)
}

type sample struct {
	ID    string              `json:"id" jsonschema:"pattern=^[a-z]+$"`
	On    *bool               `json:"on,omitempty"`
	Count int                 `json:"count,omitempty" jsonschema:"enum=1"`
	Lists map[string][]string `json:"lists,omitempty" keys:"^[a-z]$"`
}

func TestDecode(t *testing.T) {
	decode := func(text string, unknown Unknown) (got sample, err error) {
		value, _ := Parse([]byte(text))
		err = Decode("", value, &got, unknown)
		return got, err
	}
	got, err := decode(`{"id": "a", "ID": "../x", "on": false, "count": null, "lists": {"k": ["v"]}}`, Open)
	if want := (sample{ID: "a", On: new(false), Lists: map[string][]string{"k": {"v"}}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		`{"id": "a", "ID": "b"}`:            "ID: unknown field",
		`{"id": "a\n"}`:                     "id: expected a string that matches ^[a-z]+$",
		`{"id": "a", "count": 2}`:           "count: expected 1, found 2",
		`{"id": "a", "on": null}`:           "on: expected a boolean, found null",
		`{"id": "a", "lists": {"K": []}}`:   `lists: expected names that match ^[a-z]$, found "K"`,
		`{"id": "a", "lists": {"k": [{}]}}`: "lists.k[0]: expected a string, found an object",
	} {
		_, err := decode(text, Closed)
		wantError(t, text, err, want)
	}
}

func FuzzSchemas(f *testing.F) {
	f.Add(wideSchema, `{"s": "ab", "i": 2, "l": [{}]}`)
	f.Add(`{"type": "array", "items": {"type": "null"}, "enum": [[null], {"a": 1}]}`, `[null]`)
	f.Fuzz(func(t *testing.T, schema, text string) {
		value, err := Parse([]byte(text))
		if err != nil {
			return
		} else if !json.Valid([]byte(text)) {
			t.Fatalf("took %q for JSON", text)
		}
		_ = fmt.Sprint(Decode("", value, new(sample), Closed))
		strict, err := Strict([]byte(schema))
		if err != nil || strict.Check("", value) != nil {
			return
		}
		if shallow, err := Shallow("", []byte(schema)); err == nil && shallow.Check("", value) != nil {
			t.Fatalf("%s fits all of %s, but not its top level", text, schema)
		}
	})
}
