package exec

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/shape"
)

// callAKA follows AKA's contract: JSON on stdin, and on stdout one JSON value
// that fits the tool's output schema.
func callAKA(ctx context.Context, call Call) Outcome {
	stdout, outcome := runWithInput(ctx, call, call.command())
	if fault.Code(outcome.Err) == fault.StartFailed {
		outcome.Err = fault.New(fault.ToolFailed, "%w", outcome.Err) // AKA has one code for both
	}
	if outcome.Err != nil {
		return outcome
	}
	if err := checkOutput(call.Launch.OutputSchema, stdout); err != nil {
		outcome.Err, outcome.ExitCode = fault.New(fault.InvalidOutput, "its output is not valid: %w", err), 1
		return outcome
	}
	return answer(call, outcome, stdout)
}

func checkOutput(schema, output []byte) error {
	if !utf8.Valid(output) {
		return errors.New("expected UTF-8")
	}
	value, err := shape.Parse(output)
	if err != nil {
		return err
	}
	want, err := shape.Strict(schema)
	if err != nil {
		return err
	}
	return want.Check("output", value)
}

// Resolve returns a command with the program that would run in an environment.
func Resolve(argv, env []string) ([]string, error) {
	program, err := lookPath(argv[0], "", env)
	return append([]string{program}, argv[1:]...), err
}
