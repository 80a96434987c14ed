// Package migrations holds the database schema as numbered SQL files. A
// released file is never edited: a change is a new file with the next number.
//
// It is a part of package plugins and may change.
package migrations

import "embed"

// Files holds NNNN_subject.sql, numbered from 0001 without gaps.
//
//go:embed *.sql
var Files embed.FS
