package term

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// Bar shows progress on one line of a terminal, and nothing anywhere else. It is
// safe for concurrent use.
type Bar struct {
	To io.Writer

	mu    sync.Mutex
	drawn time.Time // zero while the line is empty
}

// Set shows how far a task is. The bar goes away when done reaches total.
func (b *Bar) Set(task string, done, total int64) {
	if done >= total {
		b.Clear()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	screen := Width(b.To)
	if screen == 0 || time.Since(b.drawn) < 50*time.Millisecond {
		return
	}
	const cells = 24
	full := int(max(0, done) * cells / total)
	count := fmt.Sprintf("%d/%d", done, total)
	if total > 1e6 {
		count = fmt.Sprintf("%d%%", done*100/total)
	}
	line := fmt.Sprintf("%s %s%s %s", Line(task), strings.Repeat("█", full), strings.Repeat("░", cells-full), count)
	_, _ = fmt.Fprint(b.To, "\r"+Cut(line, screen-1)+"\x1b[K")
	b.drawn = time.Now()
}

// Clear empties the line, so that something else can be printed.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.drawn.IsZero() {
		_, _ = fmt.Fprint(b.To, "\r\x1b[K")
		b.drawn = time.Time{}
	}
}
