package score

// Weights are the factors of the formula. Latency and Tokens are subtracted.
type Weights struct {
	Coverage      float64 `toml:"coverage" json:"coverage"`
	Reliability   float64 `toml:"reliability" json:"reliability"`
	Deterministic float64 `toml:"deterministic" json:"deterministic"`
	Local         float64 `toml:"local" json:"local"`
	Latency       float64 `toml:"latency" json:"latency"`
	Tokens        float64 `toml:"tokens" json:"tokens"`
}

// DefaultWeights put doing the job, and doing it reliably, ahead of cost.
func DefaultWeights() Weights {
	return Weights{Coverage: 3, Reliability: 3, Deterministic: 1, Local: 1, Latency: 1, Tokens: 0.5}
}
