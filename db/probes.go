package db

// ProbeKey names a tool at one content.
type ProbeKey struct {
	PluginID string `db:"plugin_id"`
	Content  string
}

// Probe is the result of asking a script for its help. With neither a time nor
// a failure, the probe was inconclusive.
type Probe struct {
	ProbeKey
	MS      *int64
	Failure string
}

// Probes returns the stored probe results.
func (tx *Tx) Probes() (map[ProbeKey]Probe, error) {
	var rows []Probe
	err := tx.Select(&rows, "SELECT plugin_id, content, ms, failure FROM probes")
	probes := make(map[ProbeKey]Probe, len(rows))
	for _, p := range rows {
		probes[p.ProbeKey] = p
	}
	return probes, err
}

// SaveProbes stores probe results for the next scans to apply.
func (tx *Tx) SaveProbes(probes []Probe) error {
	for _, p := range probes {
		_, err := tx.Exec("REPLACE INTO probes (plugin_id, content, ms, failure) VALUES (?, ?, ?, ?)", p.PluginID, p.Content, p.MS, p.Failure)
		if err != nil {
			return err
		}
	}
	return nil
}
