package term

import (
	"bufio"
	"io"
	"strings"
)

// measuredRows is how many rows set the column widths; the rest stream.
const measuredRows = 1000

// Table prints rows. A terminal gets a header and aligned columns, the last cut
// to fit; a pipe gets whole cells between tabs. Cells are made safe.
type Table struct {
	// Whole keeps the header in a pipe, and cuts nothing.
	Whole bool

	to      io.Writer
	out     *bufio.Writer
	screen  int
	header  []string
	pending [][]string
	widths  []int
}

// NewTable starts a table. [Table.Flush] ends it.
func NewTable(w io.Writer, header ...string) *Table {
	return &Table{to: w, out: bufio.NewWriter(w), screen: Width(w), header: safe(header)}
}

func safe(cells []string) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Line(cell)
	}
	return row
}

// Row adds a row with as many cells as the header.
func (t *Table) Row(cells ...string) {
	if t.pending = append(t.pending, safe(cells)); len(t.pending) >= measuredRows {
		t.print()
	}
}

// Flush prints what is left, and returns the first error in writing.
func (t *Table) Flush() error {
	t.print()
	return t.out.Flush()
}

func (t *Table) print() {
	if t.widths == nil {
		t.widths = make([]int, len(t.header))
		for _, row := range append(t.pending, t.header) {
			for i, cell := range row {
				t.widths[i] = max(t.widths[i], min(columns(cell), t.screen/2))
			}
		}
		if t.screen > 0 {
			_, _ = t.out.WriteString(Paint(t.to, Dim, t.format(t.header)) + "\n")
		} else if t.Whole {
			_, _ = t.out.WriteString(t.format(t.header) + "\n")
		}
	}
	for _, row := range t.pending {
		_, _ = t.out.WriteString(t.format(row) + "\n")
	}
	t.pending = t.pending[:0]
}

func (t *Table) format(row []string) string {
	if t.screen == 0 {
		return strings.Join(row, "\t")
	}
	var line strings.Builder
	for i, cell := range row {
		switch {
		case i < len(row)-1:
			line.WriteString(cell + strings.Repeat(" ", max(0, t.widths[i]-columns(cell))+2))
		case t.Whole:
			line.WriteString(cell)
		default:
			line.WriteString(Cut(cell, max(20, t.screen-columns(line.String()))))
		}
	}
	return strings.TrimRight(line.String(), " ")
}
