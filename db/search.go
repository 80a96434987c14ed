package db

// Index adds the tokens of each entry to the search index. An entry without
// tokens is left out.
func (tx *Tx) Index(batch []*Entry, tokens []string) error {
	insert, err := tx.Prepare("INSERT INTO search (rowid, tokens) VALUES (?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for i, e := range batch {
		if tokens[i] == "" {
			continue
		}
		if _, err := insert.Exec(e.Key, tokens[i]); err != nil {
			return err
		}
	}
	return nil
}
