package score

import (
	_ "embed"
	"math"
)

// Formula is the rest of a query that starts with [db.Standing] and a comma. It
// has a row for each tool among the [Offer] values in @offers. It also takes
// @weights by scope, the number of @needs, and @rival: the share of the best
// working tool's fit that lets another compete.
//
//go:embed formula.sql
var Formula string

// Offer says that a tool covers a need.
type Offer struct {
	Key int64 `json:"key"`
	// Bit is 1 << the need's index, or 0 for a tool that is only to be scored.
	Bit int64 `json:"bit"`
	// Closeness is the tool's fit over the best tool's.
	Closeness float64 `json:"closeness"`
	// Named is true if the need is the tool's name. Then no other competes.
	Named bool `json:"named,omitempty"`
	// Distance from the caller breaks ties.
	Distance int `json:"distance"`
}

// Parts are the terms of the formula, which add up to a score.
type Parts struct {
	Coverage      float64 `json:"coverage"`
	Reliability   float64 `json:"reliability"`
	Deterministic float64 `json:"deterministic"`
	Local         float64 `json:"local"`
	Latency       float64 `json:"latency"`
	Tokens        float64 `json:"tokens"`
}

// Round keeps two decimals, as every figure of a route has.
func Round(x float64) float64 { return math.Round(x*100) / 100 }
