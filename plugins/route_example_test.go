//go:build unix

package plugins_test

import (
	"context"
	"fmt"

	"github.com/plugins/plugins/plugins"
)

func ExampleRegistry_Route() {
	reg, done := openExamples()
	defer done()

	route, err := reg.Route(context.Background(),
		"count the words in notes.md, check its links and order a pizza", plugins.RouteOptions{})
	if err != nil {
		panic(err)
	}
	for _, link := range route.Chain {
		fmt.Println(link.Name, link.Covers)
	}
	fmt.Println("uncovered:", route.Uncovered)
	// Output:
	// wordcount [count the words in notes.md]
	// check_links [check its links]
	// uncovered: [order a pizza]
}
