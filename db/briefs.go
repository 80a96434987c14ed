package db

// Brief is enough of an entry to recognise it.
type Brief struct {
	ID    string `db:"id"`
	Name  string `db:"name"`
	Scope string `db:"scope"`
	File  string `db:"file"`
}

// Briefs returns the entries of some sources, by name.
func (tx *Tx) Briefs(sources ...string) (briefs []Brief, err error) {
	err = tx.Select(&briefs, `
		SELECT e.id, e.name, e.scope, d.file
		FROM catalog e CROSS JOIN details d USING (key)
		WHERE e.checkout = ? AND e.source IN (SELECT value FROM json_each(?)) ORDER BY e.name`, tx.Checkout, list(sources))
	return briefs, err
}
