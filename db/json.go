package db

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// JSON is a value that SQL sees as JSON text, and as NULL if that is null.
type JSON struct{ v any }

// AsJSON wraps a value to bind, or a pointer to scan into.
func AsJSON(v any) JSON { return JSON{v} }

// Value implements [driver.Valuer].
func (j JSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.v)
	if err != nil || string(text) == "null" {
		return nil, err
	}
	return string(text), nil
}

// Scan implements [database/sql.Scanner]. NULL leaves the value as it is.
func (j JSON) Scan(src any) error {
	switch src := src.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(src), j.v)
	}
	return fmt.Errorf("expected JSON text, found %T", src)
}

// list binds a list that is empty rather than NULL.
func list[T any](items []T) JSON {
	if items == nil {
		items = []T{}
	}
	return JSON{items}
}

// orNull binds the empty string as NULL.
func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}
