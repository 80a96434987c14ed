package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/plugins"
)

// exit sets the exit code. Without err it prints nothing: the command has said
// all there is to say.
type exit struct {
	code int
	err  error
}

func (e *exit) Error() string {
	if e.err == nil {
		return "failed"
	}
	return e.err.Error()
}

func (e *exit) Unwrap() error { return e.err }

type errorOutput struct {
	Error errorDetail `json:"error"`
}

type errorDetail struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// finish prints an error, once, and returns the exit code that goes with it.
func (a *app) finish(err error) int {
	if err == nil {
		return 0
	}
	if _, ok := errors.AsType[cli.ExitCoder](err); ok && fault.Code(err) == fault.Failed {
		err = fault.New(fault.Usage, "%w", err) // the library's own, for help on an unknown topic
	}
	code := 1
	if fault.Code(err) == fault.Usage {
		code = 2
	}
	if e, ok := errors.AsType[*exit](err); ok {
		if code = e.code; e.err == nil {
			return code
		}
	}
	if result := plugins.ErrorResult(err); a.json && result != nil {
		_ = a.printJSON(result)
	} else if a.json {
		_ = a.printJSON(errorOutput{errorDetail{Code: fault.Code(err), Message: err.Error()}})
	}
	a.note("plugins: %s", err)
	return code
}
