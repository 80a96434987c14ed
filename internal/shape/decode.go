package shape

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// Unknown says what becomes of a key for which a struct has no field.
type Unknown bool

const (
	// Closed refuses it.
	Closed Unknown = true
	// Open ignores it, and takes a null for an absent field.
	Open Unknown = false
)

// Decode checks a value from [Parse] against the struct that into points to, and
// fills it. Keys match exactly, and a field without omitempty is required.
//
// It enforces the jsonschema tags enum, pattern, minLength, minimum, maximum and
// oneof_type, so that a manifest and its published schema follow the same rules.
// A keys tag is a pattern for a map's keys. An interface field gets the value as it is.
func Decode(field string, value, into any, unknown Unknown) error {
	target := reflect.ValueOf(into).Elem()
	s := of(target.Type(), unknown)
	if unknown == Open {
		s.dropNulls(value)
	}
	if err := s.Check(field, value); err != nil {
		return err
	}
	fill(target, value)
	return nil
}

func of(t reflect.Type, unknown Unknown) *Shape {
	typed := func(kind string) *Shape { return &Shape{types: []string{kind}} }
	switch t.Kind() {
	case reflect.Pointer:
		return of(t.Elem(), unknown)
	case reflect.Bool:
		return typed("boolean")
	case reflect.Int:
		return typed("integer")
	case reflect.String:
		if t == reflect.TypeFor[json.Number]() {
			return typed("number")
		}
		return typed("string")
	case reflect.Slice:
		return &Shape{types: []string{"array"}, items: of(t.Elem(), unknown)}
	case reflect.Map:
		return &Shape{types: []string{"object"}, other: of(t.Elem(), unknown)}
	case reflect.Struct:
		s := &Shape{types: []string{"object"}, properties: make(map[string]*Shape), closed: bool(unknown)}
		for f := range t.Fields() {
			name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
			s.properties[name] = of(f.Type, unknown).constrain(f.Tag)
			if options == "" {
				s.required = append(s.required, name)
			}
		}
		return s
	}
	return new(Shape)
}

func (s *Shape) constrain(tag reflect.StructTag) *Shape {
	s.keys = tag.Get("keys")
	for rule := range strings.SplitSeq(tag.Get("jsonschema"), ",") {
		switch name, text, _ := strings.Cut(rule, "="); name {
		case "enum":
			if s.types[0] == "integer" {
				s.enum = append(s.enum, json.Number(text))
			} else {
				s.enum = append(s.enum, text)
			}
		case "pattern":
			s.pattern = text
		case "minLength":
			s.minLength, _ = strconv.Atoi(text)
		case "minimum":
			s.minimum = json.Number(text)
		case "maximum":
			s.maximum = json.Number(text)
		case "oneof_type":
			s.types = strings.Split(text, ";")
		}
	}
	return s
}

func (s *Shape) dropNulls(value any) {
	if s == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.items.dropNulls(item)
		}
	case map[string]any:
		for key, member := range s.properties {
			if value[key] == nil {
				delete(value, key)
			}
			member.dropNulls(value[key])
		}
	}
}

// fill stores a value that has passed its check. encoding/json would also take
// keys in another case, which were never checked.
func fill(target reflect.Value, value any) {
	if value == nil {
		return
	}
	switch t := target.Type(); t.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(t.Elem()))
		fill(target.Elem(), value)
	case reflect.Int:
		n, _ := value.(json.Number).Int64()
		target.SetInt(n)
	case reflect.Slice:
		items := value.([]any)
		target.Set(reflect.MakeSlice(t, len(items), len(items)))
		for i, item := range items {
			fill(target.Index(i), item)
		}
	case reflect.Map:
		target.Set(reflect.MakeMap(t))
		for key, member := range value.(map[string]any) {
			element := reflect.New(t.Elem()).Elem()
			fill(element, member)
			target.SetMapIndex(reflect.ValueOf(key), element)
		}
	case reflect.Struct:
		for f, member := range target.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			fill(member, value.(map[string]any)[name])
		}
	default:
		target.Set(reflect.ValueOf(value))
	}
}
