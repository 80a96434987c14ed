package db

import (
	"database/sql"
	_ "embed"
	"math"
	"time"
)

// Prior is the reliability of a tool that has never run.
const Prior = 0.8

// Learning says how runs become reliability. With both fields zero it is the
// plain share of runs that succeeded.
type Learning struct {
	// PriorRuns is how many runs the prior weighs.
	PriorRuns float64 `toml:"prior_runs" json:"prior_runs"`
	// HalfLifeDays is the age at which a run counts half; zero never fades.
	HalfLifeDays float64 `toml:"half_life_days" json:"half_life_days"`
}

// DefaultLearning lets one failure dent a tool's record but not end it, and
// forgets over a season.
func DefaultLearning() Learning { return Learning{PriorRuns: 3, HalfLifeDays: 30} }

// fade returns the weight left to a run of the given age.
func (l Learning) fade(age time.Duration) float64 {
	if l.HalfLifeDays <= 0 || age <= 0 {
		return 1
	}
	return math.Pow(0.5, age.Hours()/24/l.HalfLifeDays)
}

// Outlook is the moment and the settings from which history is judged.
type Outlook struct {
	Now time.Time
	// Learning holds the settings for each scope.
	Learning map[string]Learning
}

// Standing is a list of common table expressions, to follow WITH. The last,
// standing, has a row for each entry of the checkout, with its reliability,
// latency_ms and benched_until. [Tx.StandingArgs] binds its parameters.
//
//go:embed standing.sql
var Standing string

// StandingArgs returns the named parameters of [Standing], followed by more.
func (tx *Tx) StandingArgs(o Outlook, more ...any) []any {
	return append([]any{
		sql.Named("now", Time(o.Now)),
		sql.Named("learning", AsJSON(o.Learning)),
		sql.Named("checkout", tx.Checkout),
		sql.Named("prior", Prior),
	}, more...)
}
