package main

import "github.com/plugins/plugins/internal/mcptest"

func init() { programs[mcptest.Role] = mcptest.Main }
