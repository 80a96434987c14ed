package plugins

import (
	"context"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/config"
)

// TrustReview is what trusting a workspace lets start without the user naming it.
type TrustReview struct {
	Workspace string `json:"workspace"`
	// Trusted is true if there is nothing left to approve.
	Trusted bool        `json:"trusted"`
	Items   []TrustItem `json:"items"`

	approvals []db.Approval
}

// TrustItem is one thing under review.
type TrustItem struct {
	// Kind is "config", or the source of an entry.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Detail is the command that would run, or what has changed.
	Detail string `json:"detail"`
	// Approved is true if the item needs no further approval.
	Approved bool `json:"approved"`
}

// ReviewTrust returns what [Registry.Trust] would approve.
func (r *Registry) ReviewTrust(ctx context.Context) (*TrustReview, error) {
	st, err := r.load(ctx)
	if err != nil {
		return nil, err
	}
	found, err := r.discover(ctx, st)
	if err != nil {
		return nil, err
	}
	return r.review(st, found.Entries), nil
}

// Trust approves what the review showed, and nothing that has changed since. It
// holds for every git worktree of the workspace.
func (r *Registry) Trust(ctx context.Context, review *TrustReview) error {
	st := state{store: r.store.Load()}
	err := st.save(ctx, func(tx *db.Tx) error { return tx.Approve(r.places.Repository, review.approvals, r.options.Now()) })
	if err != nil {
		return err
	}
	review.Trusted = true
	for i := range review.Items {
		review.Items[i].Approved = true
	}
	return nil
}

// RevokeTrust takes back every approval in the workspace.
func (r *Registry) RevokeTrust(ctx context.Context) error {
	st := state{store: r.store.Load()}
	return st.save(ctx, func(tx *db.Tx) error { return tx.Revoke(r.places.Repository) })
}

func (r *Registry) review(st *state, entries []*db.Entry) *TrustReview {
	trusted := st.config.Trusted
	review := &TrustReview{Workspace: r.places.Root, Trusted: trusted, Items: []TrustItem{}, approvals: []db.Approval{db.WorkspaceApproval}}
	if st.config.Project != nil {
		review.Items = append(review.Items, TrustItem{
			Kind: "config", Name: config.ProjectPath(r.places), Detail: "applies to your own tools too", Approved: trusted,
		})
	}
	for _, e := range entries {
		if e.Scope == db.ScopeProject && e.Runnable() && e.Status != db.StatusDisabled {
			review.Items = append(review.Items, TrustItem{Kind: e.Source, Name: e.Name, Detail: e.Invoke, Approved: trusted})
		}
	}
	return review
}

// askTrust lets confirm approve the workspace in the middle of a scan.
func (r *Registry) askTrust(ctx context.Context, st *state, entries []*db.Entry, confirm func(*TrustReview) bool) error {
	review := r.review(st, entries)
	if confirm == nil || !confirm(review) {
		return nil
	}
	st.config.Trusted = true
	return r.Trust(ctx, review)
}
