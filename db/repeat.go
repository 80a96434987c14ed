package db

import "database/sql"

// repeat executes one statement, and compiles it only once in a transaction.
func (tx *Tx) repeat(query string, args ...any) (sql.Result, error) {
	statement := tx.compiled[query]
	if statement == nil {
		var err error
		// The transaction closes it.
		if statement, err = tx.Prepare(query); err != nil {
			return nil, err
		}
		if tx.compiled == nil {
			tx.compiled = make(map[string]*sql.Stmt)
		}
		tx.compiled[query] = statement
	}
	return statement.Exec(args...)
}

// insertNew runs an insert and returns the row's number, or 0 if it added none.
func (tx *Tx) insertNew(query string, args ...any) (int64, error) {
	result, err := tx.repeat(query, args...)
	if err != nil {
		return 0, err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return 0, err
	}
	return result.LastInsertId()
}
