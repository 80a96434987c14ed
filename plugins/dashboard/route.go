package dashboard

import (
	"context"
	"math"
	"net/url"
	"strings"

	"github.com/plugins/plugins/plugins"
)

type routePage struct {
	Request string
	Route   *plugins.Route
}

// share is one part of a score.
type share struct {
	Name  string
	Value float64
	X, W  percent
}

func (s site) route(ctx context.Context, query url.Values) (p *routePage, err error) {
	p = &routePage{Request: query.Get("q")}
	if strings.TrimSpace(p.Request) == "" {
		return p, nil
	}
	p.Route, err = s.reg.Route(ctx, p.Request, plugins.RouteOptions{NoRecord: true, Explain: true})
	return p, err
}

// shares lays the parts end to end by size, what is subtracted last.
func shares(p plugins.Parts) []share {
	parts := []share{
		{Name: "coverage", Value: p.Coverage}, {Name: "reliability", Value: p.Reliability},
		{Name: "deterministic", Value: p.Deterministic}, {Name: "local", Value: p.Local},
		{Name: "latency", Value: p.Latency}, {Name: "tokens", Value: p.Tokens},
	}
	whole := math.SmallestNonzeroFloat64
	for _, part := range parts {
		whole += math.Abs(part.Value)
	}
	var x percent
	for i, part := range parts {
		parts[i].X, parts[i].W = x, percent(100*math.Abs(part.Value)/whole)
		x += parts[i].W
	}
	return parts
}
