//go:build integration

package main

import "testing"

func TestDoctorWithInterpreters(t *testing.T) { runScripts(t, "testdata/doctor") }
