package db

import "time"

// Approval is one thing that the user agreed to let run, as it was at the time.
type Approval struct{ Subject, Digest string }

// WorkspaceApproval stands for the workspace itself.
var WorkspaceApproval = Approval{Subject: "workspace"}

// Approved reports whether the user has given an approval in a repository.
func (tx *Tx) Approved(repository string, a Approval) (approved bool, err error) {
	err = tx.Get(&approved, "SELECT EXISTS (SELECT 1 FROM trust WHERE repository = ? AND subject = ? AND digest = ?)",
		repository, a.Subject, a.Digest)
	return approved, err
}

// Approve stores approvals. Earlier ones stay, since worktrees may be on
// branches that define the same subject differently.
func (tx *Tx) Approve(repository string, approvals []Approval, now time.Time) error {
	for _, a := range approvals {
		_, err := tx.Exec("REPLACE INTO trust (repository, subject, digest, at) VALUES (?, ?, ?, ?)", repository, a.Subject, a.Digest, Time(now))
		if err != nil {
			return err
		}
	}
	return nil
}

// Revoke takes back every approval in a repository.
func (tx *Tx) Revoke(repository string) error {
	_, err := tx.Exec("DELETE FROM trust WHERE repository = ?", repository)
	return err
}
