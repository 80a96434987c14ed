package route

import (
	"path/filepath"
	"strings"

	"github.com/plugins/plugins/score"
)

// preferNear sets the distance of the offers that fit about equally, which come
// first. One that lies deeper on the caller's path than the best counts as fitting
// as well: the same task in two packages differs by little but its name.
func (p *plan) preferNear(offers []score.Offer) error {
	var keys []int64
	for _, o := range offers {
		if o.Closeness >= nearShare {
			keys = append(keys, o.Key)
		}
	}
	if p.Dir == "" || len(keys) < 2 {
		return nil
	}
	files, err := p.tx.Files(keys)
	if err != nil {
		return err
	}
	bestUps, _ := walk(p.Dir, files[keys[0]])
	for i, key := range keys {
		ups, downs := walk(p.Dir, files[key])
		if ups < bestUps {
			offers[i].Closeness = 1
		}
		// A folder above the caller is nearer than one beside it.
		offers[i].Distance = ups + 2*downs
	}
	return nil
}

// walk counts the steps up and then down from a folder to a file's folder.
func walk(dir, file string) (ups, downs int) {
	from := strings.Split(dir, string(filepath.Separator))
	to := strings.Split(filepath.Dir(file), string(filepath.Separator))
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	return len(from), len(to)
}
