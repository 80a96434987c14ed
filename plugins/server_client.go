package plugins

import (
	"context"
	"slices"

	"github.com/plugins/plugins/discover"
	"github.com/plugins/plugins/internal/fault"
)

// ServerOffer is what an MCP server said that it has.
type ServerOffer struct {
	// Tools holds the server's own names for its tools.
	Tools              []string
	Prompts, Resources bool
}

// ProbeServer starts the server that a client, such as "claude", has under a
// name, asks what it offers and stops it. The catalog gains its tools. A server of
// the workspace starts only if it is trusted.
func (r *Registry) ProbeServer(ctx context.Context, client, name string) (*ServerOffer, error) {
	st, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	servers := discover.ClientServers(ctx, r.places, client)
	at := slices.IndexFunc(servers, func(s *discover.Server) bool { return s.Name == name && s.Err == nil })
	if at < 0 {
		return nil, fault.New(fault.ToolNotFound, "%s has no usable server named %q", client, name)
	}
	if err := r.held(ctx, st, servers[at].Entry); err != nil {
		return nil, err
	}
	listing, err := r.probeServer(ctx, st, servers[at])
	if err != nil {
		return nil, err
	}
	r.keepListing(ctx, st, servers[at].Entry, listing)
	offer := &ServerOffer{Prompts: listing.Prompts, Resources: listing.Resources}
	for _, tool := range listing.Tools {
		offer.Tools = append(offer.Tools, tool.Name)
	}
	return offer, nil
}
