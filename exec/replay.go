package exec

import (
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// Replay gives several attempts the same input. It reads its source only as an
// attempt asks, so a source that never ends holds nothing up, and it keeps what
// it has read in a temporary file.
type Replay struct {
	source io.Reader
	// pulling admits one reader to the source. It may be one that an earlier
	// attempt left waiting; what it gets is kept for the next.
	pulling sync.Mutex

	mu     sync.Mutex
	spool  *os.File
	size   int64
	err    error // what ended the source
	closed bool
}

// NewReplay returns a replay of source, which may be nil.
func NewReplay(source io.Reader) *Replay { return &Replay{source: source} }

// Reader returns the input from its start. A terminal is returned as it is:
// each attempt asks its own questions.
func (r *Replay) Reader() io.Reader {
	if file, ok := r.source.(*os.File); r.source == nil || ok && term.IsTerminal(int(file.Fd())) {
		return r.source
	}
	return &replayReader{Replay: r}
}

// Close discards what was kept.
func (r *Replay) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	if r.spool != nil {
		_ = r.spool.Close()
		_ = os.Remove(r.spool.Name())
	}
}

type replayReader struct {
	*Replay
	offset int64
}

func (r *replayReader) Read(p []byte) (int, error) {
	if n, err := r.kept(p); n > 0 || err != nil {
		return n, err
	}
	r.pulling.Lock()
	defer r.pulling.Unlock()
	if n, err := r.kept(p); n > 0 || err != nil {
		return n, err
	}
	n, err := r.source.Read(p)
	r.offset += int64(n)
	r.keep(p[:n], err)
	return n, err
}

// kept reads from the spool. It returns 0 and nil if the source must be asked.
func (r *replayReader) kept(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed:
		return 0, io.EOF
	case r.offset >= r.size:
		return 0, r.err
	}
	n, err := r.spool.ReadAt(p[:min(int64(len(p)), r.size-r.offset)], r.offset)
	r.offset += int64(n)
	return n, err
}

func (r *Replay) keep(data []byte, sourceErr error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err = sourceErr; len(data) == 0 || r.closed {
		return
	}
	var err error
	if r.spool == nil {
		if r.spool, err = os.CreateTemp("", "plugins-stdin-"); err == nil {
			_ = os.Remove(r.spool.Name()) // on Unix, nothing is left even if we are killed
		}
	}
	if err == nil {
		_, err = r.spool.WriteAt(data, r.size)
	}
	if err != nil {
		r.err = err
		return
	}
	r.size += int64(len(data))
}

// Err returns why the input cannot be given whole to another attempt, or nil.
func (r *Replay) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == io.EOF { //nolint:errorlint // readers return it bare
		return nil
	}
	return r.err
}
