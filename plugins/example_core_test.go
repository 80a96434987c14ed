//go:build unix

package plugins_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"

	"github.com/plugins/plugins/plugins"
)

// openExamples opens the example workspace with an empty home folder.
func openExamples() (reg *plugins.Registry, done func()) {
	home, err := os.MkdirTemp("", "plugins-example-")
	if err != nil {
		panic(err)
	}
	reg, err = plugins.Open(context.Background(), plugins.Options{
		Dir: "../examples", Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")},
	})
	if err != nil {
		panic(err)
	}
	return reg, func() {
		reg.Close()
		os.RemoveAll(home)
	}
}

func ExampleRegistry_Scan() {
	reg, done := openExamples()
	defer done()

	for range 2 {
		result, err := reg.Scan(context.Background(), plugins.ScanOptions{})
		if err != nil {
			panic(err)
		}
		fmt.Println("anything new:", result.Added > 0)
	}
	// Output:
	// anything new: true
	// anything new: false
}

func ExampleRegistry_Show() {
	reg, done := openExamples()
	defer done()

	record, err := reg.Show(context.Background(), "wordcount")
	if err != nil {
		panic(err)
	}
	fmt.Println(record.ID, "-", record.Description)

	_, err = reg.Show(context.Background(), "wordcont")
	fmt.Println(plugins.ErrorCode(err), "-", err)
	// Output:
	// project:script:scripts/wordcount.sh - Count the words, lines and characters in text files.
	// tool_not_found - no tool is named "wordcont"; did you mean wordcount?
}

func ExampleRegistry_Exec() {
	reg, done := openExamples()
	defer done()

	result, err := reg.Exec(context.Background(), "todos", plugins.ExecOptions{Args: []string{"data"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.OK, result.Stdout)
	// Output: true data/notes.md:5:TODO: write the planting plan.
}

func ExampleRegistry_Report() {
	reg, done := openExamples()
	defer done()

	records, err := reg.Report(context.Background(), plugins.Outcome{Plugin: "release-notes", OK: false})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: reliability %.1f\n", records[0].Name, records[0].Reliability)
	// Output: release-notes: reliability 0.6
}

func ExampleRegistry_Query() {
	reg, done := openExamples()
	defer done()

	query := "SELECT name FROM plugins WHERE source = 'script' ORDER BY name"
	err := reg.Query(context.Background(), query, func(rows *sql.Rows) error {
		for rows.Next() {
			var name string
			if err := rows.Scan(&name); err != nil {
				return err
			}
			fmt.Println(name)
		}
		return nil
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// check_links
	// csv_to_json
	// todos
	// wordcount
}

func ExampleLibrary() {
	dir, err := os.MkdirTemp("", "plugins-example-")
	if err != nil {
		panic(err)
	}
	library := &plugins.Library{Dir: dir}
	selftest := &plugins.Selftest{Args: []byte(`{"text": "hi"}`), ExpectContains: "HI"}
	fmt.Println(library.Install("shout", "Turn text into capitals.", plugins.RuntimeSh, nil, "tr a-z A-Z", 0, selftest))
	fmt.Println(library.Invoke(context.Background(), "shout", 0, []byte(`{"text": "hello"}`)))
	os.RemoveAll(dir)
	// Output:
	// <nil>
	// {"TEXT": "HELLO"} <nil>
}
