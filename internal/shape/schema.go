package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// keywords is one level of a schema in AKA's subset.
type keywords struct {
	Type                 string         `json:"type" jsonschema:"enum=object,enum=array,enum=string,enum=integer,enum=number,enum=boolean,enum=null"`
	Description          string         `json:"description,omitempty"`
	Enum                 []any          `json:"enum,omitempty"`
	Properties           map[string]any `json:"properties,omitempty"`
	Required             []string       `json:"required,omitempty"`
	AdditionalProperties any            `json:"additionalProperties,omitempty" jsonschema:"oneof_type=boolean;object"`
	Items                any            `json:"items,omitempty"`
	MinLength            int            `json:"minLength,omitempty" jsonschema:"minimum=0,maximum=1000000000"`
	Minimum              json.Number    `json:"minimum,omitempty"`
	Maximum              json.Number    `json:"maximum,omitempty"`
}

// typesOf returns the types to which a keyword is confined, if it is.
func typesOf(keyword string) []string {
	switch keyword {
	case "properties", "required", "additionalProperties":
		return []string{"object"}
	case "items":
		return []string{"array"}
	case "minLength":
		return []string{"string"}
	case "minimum", "maximum":
		return []string{"integer", "number"}
	}
	return nil
}

// Strict reads a schema in AKA's subset, and refuses any other.
func Strict(schema []byte) (*Shape, error) {
	value, err := Parse(schema)
	if err != nil {
		return nil, err
	}
	return strict("", value)
}

func strict(field string, value any) (*Shape, error) {
	var k keywords
	if err := Decode(field, value, &k, Closed); err != nil {
		return nil, err
	}
	object, _ := value.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		if types := typesOf(keyword); types != nil && !slices.Contains(types, k.Type) {
			return nil, Mismatch(Join(field, keyword), "the type "+strings.Join(types, " or ")+" beside it", k.Type)
		}
	}
	s := &Shape{
		types: []string{k.Type}, enum: k.Enum, properties: make(map[string]*Shape), required: k.Required,
		closed: k.AdditionalProperties == false, minLength: k.MinLength, minimum: k.Minimum, maximum: k.Maximum,
	}
	var err error
	switch _, isSchema := k.AdditionalProperties.(map[string]any); {
	case k.Enum != nil && len(k.Enum) == 0:
		err = fmt.Errorf("%s: expected at least one value, found none", Join(field, "enum"))
	case k.Minimum != "" && k.Maximum != "" && compare(k.Minimum, k.Maximum) > 0:
		err = Mismatch(Join(field, "minimum"), "at most the maximum, "+k.Maximum.String(), k.Minimum)
	case k.Type == "array" && k.Items == nil:
		err = fmt.Errorf("%s: expected the schema of the items, found nothing", Join(field, "items"))
	case k.Type == "array":
		s.items, err = strict(Join(field, "items"), k.Items)
	case isSchema:
		s.other, err = strict(Join(field, "additionalProperties"), k.AdditionalProperties)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(k.Properties)) {
		if s.properties[name], err = strict(Join(Join(field, "properties"), name), k.Properties[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range k.Required {
		if s.properties[name] == nil {
			return nil, Mismatch(Join(field, "required"), "names that are among the properties", name)
		}
	}
	return s, nil
}

// Shallow reads what AgentPark checks of a schema for an object: the required
// keys, whether others are refused, and the type of each. Errors call the schema field.
func Shallow(field string, schema []byte) (*Shape, error) {
	var top struct {
		Type                 string         `json:"type" jsonschema:"enum=object"`
		Properties           map[string]any `json:"properties,omitempty"`
		Required             []string       `json:"required,omitempty"`
		AdditionalProperties any            `json:"additionalProperties,omitempty"`
	}
	value, err := Parse(schema)
	if err == nil {
		err = Decode(field, value, &top, Open)
	}
	if err != nil {
		return nil, err
	}
	s := &Shape{types: []string{"object"}, properties: make(map[string]*Shape), required: top.Required, closed: top.AdditionalProperties == false}
	for name, property := range top.Properties {
		object, _ := property.(map[string]any)
		kinds, listed := object["type"].([]any)
		if !listed {
			kinds = []any{object["type"]}
		}
		s.properties[name] = new(Shape)
		for _, kind := range kinds {
			if kind, ok := kind.(string); ok {
				s.properties[name].types = append(s.properties[name].types, kind)
			}
		}
	}
	return s, nil
}
