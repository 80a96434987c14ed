package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plugins/plugins/internal/term"
)

// cell returns a value of SQLite's as text.
func cell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return fmt.Sprintf("x'%x'", value)
	case float64:
		return strconv.FormatFloat(value, 'g', 15, 64)
	}
	return fmt.Sprint(value)
}

func cells[T any](values []T, format func(any) string) []string {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = format(value)
	}
	return row
}

func (a *app) tableRows(columns []string) rowWriter {
	table := term.NewTable(a.stdout, columns...)
	table.Whole = true
	return rowWriter{
		row: func(values []any) error { table.Row(cells(values, cell)...); return nil },
		end: table.Flush,
	}
}

func (a *app) csvRows(columns []string) rowWriter {
	out := csv.NewWriter(a.stdout)
	_ = out.Write(cells(columns, csvCell)) // end reports a failure
	return rowWriter{
		row: func(values []any) error { return out.Write(cells(values, csvCell)) },
		end: func() error { out.Flush(); return out.Error() },
	}
}

// csvCell puts a quote before text that a spreadsheet would run as a formula.
func csvCell(value any) string {
	text, isText := value.(string)
	if !isText {
		return cell(value)
	}
	text = term.Text(text)
	if trimmed := strings.TrimSpace(text); strings.IndexAny(trimmed, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\n") == 0 {
		return "'" + text
	}
	return text
}

// jsonRows prints a list of objects whose keys keep the order of the columns.
func (a *app) jsonRows(columns []string) rowWriter {
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	put := func(before string, value any) error {
		if number, ok := value.(float64); ok && math.IsInf(number, 0) {
			value = nil // JSON has no infinity
		}
		text, err := encodeJSON(value, "")
		if err == nil {
			_, _ = out.WriteString(before)
			_, err = out.Write(bytes.TrimSuffix(text, []byte("\n")))
		}
		return err
	}
	keys, opening := distinct(columns), "["
	return rowWriter{
		row: func(values []any) (err error) {
			before := opening + "{"
			for i := 0; i < len(values) && err == nil; i, before = i+1, "," {
				if err = put(before, keys[i]); err == nil {
					err = put(":", values[i])
				}
			}
			_ = out.WriteByte('}')
			opening = ",\n"
			return err
		},
		end: func() error {
			if opening == "[" {
				_ = out.WriteByte('[')
			}
			_, _ = out.WriteString("]\n")
			return out.Flush()
		},
	}
}

// distinct numbers repeated column names, as a join gives them, so that no value is lost.
func distinct(columns []string) []string {
	keys := make([]string, 0, len(columns))
	for _, column := range columns {
		key := column
		for n := 2; slices.Contains(keys, key); n++ {
			key = fmt.Sprintf("%s:%d", column, n)
		}
		keys = append(keys, key)
	}
	return keys
}
