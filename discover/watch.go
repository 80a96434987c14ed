package discover

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/plugins/plugins/internal/places"
)

// watchVersion leads a watch. One of another version counts as changed.
const watchVersion = 1

// The questions that a scan asks of the machine.
const (
	askFile     = 'f' // the content of a file
	askKind     = 'k' // what lies at a path
	askFolder   = 'd' // the names in a folder; detail is the filter
	askParts    = 'j' // some values of a JSON file; detail names them
	askVariable = 'v'
	askProgram  = 'p'
)

type question struct {
	ask             byte
	subject, detail string
}

// look is a question with its answer.
type look struct {
	question
	pace pace
	// While the subject's stamp is the same, so is the answer.
	stamp uint64
	// answer is a digest of the part that mattered.
	answer uint64
}

// holds reports whether the question still has the same answer.
func (l look) holds(p places.Places) bool {
	switch l.ask {
	case askVariable:
		return sum(p.Getenv(l.subject)) == l.answer
	case askProgram:
		return findProgram(l.subject, p.Getenv("PATH")) == l.answer
	case askKind:
		return uint64(kindAt(l.subject)) == l.answer
	}
	if stampAt(l.subject, time.Time{}) == l.stamp {
		return true
	}
	switch l.ask {
	case askFolder:
		children, _, err := readFolder(l.subject, l.detail)
		return listingSum(children, err) == l.answer
	case askParts:
		return partsSum(readParts(l.subject, l.detail)) == l.answer
	}
	return false
}

// Changed reports whether anything that a scan looked at has changed since.
func Changed(watch []byte, p places.Places) bool {
	return !allHold(watch, p, true, func(bool, []byte) bool { return true })
}

// Stale is the quick form of [Changed]. It reports whether a tool was added or
// removed, a setting changed, or one of the given files did. It does not notice an
// edit to any other file that defines a single tool.
func Stale(watch []byte, p places.Places, files ...string) bool {
	return !allHold(watch, p, len(files) > 0, func(isQuick bool, subject []byte) bool {
		return isQuick || slices.ContainsFunc(files, func(file string) bool { return file == string(subject) })
	})
}

// Edited reports whether one file has changed, and looks at no other.
func Edited(watch []byte, p places.Places, file string) bool {
	return !allHold(watch, p, true, func(_ bool, subject []byte) bool { return file == string(subject) })
}

// A watch is the version, a digest of the places, and the looks, quick ones first.
// Each look is ask, pace, stamp, answer, two lengths, subject and detail.
const (
	watchHeader = 1 + 8
	lookHeader  = 1 + 1 + 8 + 8 + 4 + 4
)

// allHold repeats the looks that are wanted: quick ones and, if asked to, lazy ones.
func allHold(watch []byte, p places.Places, lazyToo bool, wanted func(isQuick bool, subject []byte) bool) bool {
	order := binary.LittleEndian
	if len(watch) < watchHeader || watch[0] != watchVersion || order.Uint64(watch[1:]) != placesSum(p) {
		return false
	}
	for rest := watch[watchHeader:]; len(rest) > 0; {
		if len(rest) < lookHeader {
			return false
		}
		middle := lookHeader + uint64(order.Uint32(rest[18:]))
		end := middle + uint64(order.Uint32(rest[22:]))
		if end > uint64(len(rest)) {
			return false
		}
		isQuick, subject := rest[1] == 0, rest[lookHeader:middle]
		if !isQuick && !lazyToo {
			break
		}
		if wanted(isQuick, subject) {
			q := question{rest[0], string(subject), string(rest[middle:end])}
			if l := (look{question: q, stamp: order.Uint64(rest[2:]), answer: order.Uint64(rest[10:])}); !l.holds(p) {
				return false
			}
		}
		rest = rest[end:]
	}
	return true
}

func (s *scan) watch() []byte {
	rank := func(l look) byte {
		if l.pace == quick {
			return 0
		}
		return 1
	}
	looks := slices.SortedFunc(maps.Values(s.looks), func(a, b look) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.subject, b.subject), cmp.Compare(a.ask, b.ask), cmp.Compare(a.detail, b.detail))
	})
	order := binary.LittleEndian
	watch := order.AppendUint64([]byte{watchVersion}, placesSum(s.Places))
	for _, l := range looks {
		watch = order.AppendUint64(order.AppendUint64(append(watch, l.ask, rank(l)), l.stamp), l.answer)
		watch = order.AppendUint32(order.AppendUint32(watch, uint32(len(l.subject))), uint32(len(l.detail)))
		watch = append(append(watch, l.subject...), l.detail...)
	}
	return watch
}

func placesSum(p places.Places) uint64 {
	return sum(p.Root + "\x00" + p.Home + "\x00" + p.ConfigHome + "\x00" + p.DataHome)
}

func sum(text string) uint64 {
	digest := sha256.Sum256([]byte(text))
	return binary.LittleEndian.Uint64(digest[:])
}

// The stamps that no file has.
const (
	stampAbsent = iota
	stampUnreachable
	// stampUnsettled equals no later stamp.
	stampUnsettled
)

// stampAt digests what the file system says of a path. If now is given, a file so
// fresh that another write could leave its times as they are is unsettled.
func stampAt(path string, now time.Time) uint64 {
	info, err := os.Stat(path)
	if absent(err) {
		return stampAbsent
	} else if err != nil {
		return stampUnreachable
	}
	changed, inode := identity(info)
	if !now.IsZero() && (unsettled(changed, now) || unsettled(info.ModTime(), now)) {
		return stampUnsettled
	}
	return mix(info, changed, inode)
}

func unsettled(at, now time.Time) bool {
	// Kernels date files by a clock that ticks every few milliseconds, and some file
	// systems keep only every second second.
	tick := 20 * time.Millisecond
	if at.Nanosecond() == 0 {
		tick += 2 * time.Second
	}
	return now.Sub(at).Abs() < tick
}

func mix(info fs.FileInfo, changed time.Time, inode uint64) uint64 {
	var stamp uint64
	for _, part := range [...]uint64{uint64(info.Size()), uint64(info.Mode()), uint64(info.ModTime().UnixNano()), uint64(changed.UnixNano()), inode} {
		stamp = (stamp ^ part) * 0x9e3779b97f4a7c15
		stamp ^= stamp >> 32
	}
	return max(stamp, stampUnsettled+1)
}
