// Package shape checks JSON against the small schemas of plugin packages. Its
// errors name the field, what was expected and what was found.
//
// A [Shape] comes from AKA's schema subset ([Strict]), from the top level of any
// schema ([Shallow]), or from the Go type of a manifest ([Decode]).
package shape

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plugins/plugins/internal/textfile"
)

// Shape is what a value must look like. The zero value takes anything.
type Shape struct {
	types []string
	enum  []any

	properties map[string]*Shape
	required   []string
	// closed refuses a key that has no property; otherwise its value must fit other.
	closed bool
	other  *Shape
	keys   string // a pattern for every key

	items *Shape
	// minLength counts characters after white space is trimmed.
	minLength        int
	pattern          string
	minimum, maximum json.Number
}

// Parse decodes one JSON value, keeping its numbers as [json.Number].
func Parse(text []byte) (any, error) {
	if err := textfile.CheckNesting(text); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	offset := decoder.InputOffset()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if err != nil {
		return nil, errors.New("expected JSON, found the end of the text")
	} else if _, err = decoder.Token(); errors.Is(err, io.EOF) {
		return value, nil
	} else {
		err = errors.New("more text follows the value")
	}
	return nil, fmt.Errorf("line %d: expected JSON: %w", 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), err)
}

// Mismatch returns the error for a field that holds the wrong thing.
func Mismatch(field, expected string, found any) error {
	return fmt.Errorf("%s: expected %s, found %s", cmp.Or(field, "top level"), expected, describe(found))
}

func describe(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.80q", value)
	case nil:
		return "null"
	}
	return fmt.Sprintf("%.40s", fmt.Sprint(value))
}

// Join returns the name of a field's member.
func Join(field, key string) string {
	if field == "" {
		return fmt.Sprintf("%.80s", key)
	}
	return fmt.Sprintf("%s.%.80s", field, key)
}

// Check returns the first way in which a value from [Parse] does not fit. The
// error calls the value field.
func (s *Shape) Check(field string, value any) error {
	if s == nil {
		return nil
	}
	fits := len(s.types) == 0 || slices.ContainsFunc(s.types, func(kind string) bool { return is(value, kind) })
	if fits && s.enum != nil {
		fits = slices.ContainsFunc(s.enum, func(choice any) bool { return equal(choice, value) })
	}
	if fits {
		switch value := value.(type) {
		case map[string]any:
			return s.checkObject(field, value)
		case []any:
			return s.checkList(field, value)
		case string:
			fits = utf8.RuneCountInString(strings.TrimSpace(value)) >= s.minLength && matches(s.pattern, value)
		case json.Number:
			fits = finite(value) && (s.minimum == "" || compare(value, s.minimum) >= 0) && (s.maximum == "" || compare(value, s.maximum) <= 0)
		}
	}
	if !fits {
		return Mismatch(field, s.expected(), value)
	}
	return nil
}

func (s *Shape) checkList(field string, list []any) error {
	for i, item := range list {
		if err := s.items.Check(fmt.Sprintf("%s[%d]", field, i), item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shape) checkObject(field string, object map[string]any) error {
	for _, key := range s.required {
		if _, ok := object[key]; !ok {
			return fmt.Errorf("%s: expected %s, found nothing", Join(field, key), s.properties[key].expected())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		member, known := s.properties[key]
		switch {
		case known:
		case s.closed && len(s.properties) == 0:
			return fmt.Errorf("%s: unknown field; expected none", Join(field, key))
		case s.closed:
			return fmt.Errorf("%s: unknown field; expected one of: %s", Join(field, key), strings.Join(slices.Sorted(maps.Keys(s.properties)), ", "))
		case !matches(s.keys, key):
			return Mismatch(field, "names that match "+s.keys, key)
		default:
			member = s.other
		}
		if err := member.Check(Join(field, key), object[key]); err != nil {
			return err
		}
	}
	return nil
}

// expected puts the shape into words.
func (s *Shape) expected() string {
	switch {
	case s != nil && s.enum != nil:
		choices := make([]string, len(s.enum))
		for i, choice := range s.enum {
			choices[i] = describe(choice)
		}
		return strings.Join(choices, " or ")
	case s == nil || len(s.types) == 0:
		return "a value"
	}
	names := make([]string, len(s.types))
	for i, kind := range s.types {
		names[i] = noun(kind)
	}
	text := strings.Join(names, " or ")
	switch {
	case s.pattern != "":
		text += " that matches " + s.pattern
	case s.minLength == 1:
		text += " that is not blank"
	case s.minLength > 1:
		text += fmt.Sprintf(" of at least %d characters", s.minLength)
	case s.minimum != "" && s.maximum != "":
		text += fmt.Sprintf(" from %s to %s", s.minimum, s.maximum)
	case s.minimum != "":
		text += " of at least " + s.minimum.String()
	case s.maximum != "":
		text += " of at most " + s.maximum.String()
	}
	return text
}

func noun(kind string) string {
	switch kind {
	case "array":
		return "a list"
	case "object", "integer":
		return "an " + kind
	case "null":
		return kind
	}
	return "a " + kind
}

// is follows Python, the language of most tools, where 1.0 is no integer.
func is(value any, kind string) bool {
	switch value := value.(type) {
	case map[string]any:
		return kind == "object"
	case []any:
		return kind == "array"
	case string:
		return kind == "string"
	case bool:
		return kind == "boolean"
	case json.Number:
		return kind == "number" || kind == "integer" && !strings.ContainsAny(value.String(), ".eE")
	}
	return kind == "null"
}

// matches takes only patterns from this module's own struct tags.
func matches(pattern, text string) bool {
	return pattern == "" || regexp.MustCompile(pattern).MatchString(text)
}

// finite is false for a number such as 1e999, which a tool would read as infinity.
func finite(n json.Number) bool {
	_, err := strconv.ParseFloat(n.String(), 64)
	return err == nil
}

// compare is exact for integers, which a float64 is not past 2^53.
func compare(a, b json.Number) int {
	x, _ := a.Float64()
	y, _ := b.Float64()
	if x == y && finite(a) && is(a, "integer") && is(b, "integer") {
		i, _ := new(big.Int).SetString(a.String(), 10)
		j, _ := new(big.Int).SetString(b.String(), 10)
		return i.Cmp(j)
	}
	return cmp.Compare(x, y)
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && compare(a, b) == 0
	}
	return a == b
}
