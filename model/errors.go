// Package model holds the records, policy types, state machines, merge rules
// and the verdict. It is pure: it does no I/O and reads no clock.
package model

import (
	"errors"
	"fmt"
)

// Exit is the class of a failure, which is also the process's exit code.
type Exit int

// The exit codes of the contract.
const (
	ExitRefused        Exit = 1   // a gate, rule or interlock said no
	ExitUsage          Exit = 2   // bad usage, input or configuration
	ExitDenied         Exit = 3   // session or permission
	ExitNotFound       Exit = 4   // not found, or nothing is ready
	ExitConflict       Exit = 5   // somebody else, or an earlier step, got there first
	ExitFailed         Exit = 6   // the remote, git or the disk failed
	ExitMissingProgram Exit = 127 // a needed program is not installed
)

// Error is a failure that a user or a program can act on.
type Error struct {
	Exit    Exit   `json:"-"`
	Code    string `json:"code"`    // stable, for programs
	Message string `json:"message"` // names the cause
	Fix     string `json:"fix"`     // a command that works from this state, or the step to take
	cause   error
}

// Errorf builds an error of this class. The format may wrap a cause with %w.
func (x Exit) Errorf(code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Exit: x, Code: code, Message: cause.Error(), cause: cause}
}

// RepairCommand is the remedy of all that doctor can repair. Without --fix it would only repeat the problem.
const RepairCommand = "git decapod doctor --fix"

// ErrReadOnly is the error for a git directory that this process cannot write to.
func ErrReadOnly(gitDir string, cause error) *Error {
	return ExitFailed.Errorf("read_only", "cannot write to the repository: %w", cause).
		WithFix("give this process write access to %s; in a sandbox, add that to the writable paths", gitDir)
}

// WithFix sets the remedy.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// HasCode reports whether err is an *Error with that code.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// ExitOf is 0 unless an operation's result is a judgement, and says no.
func ExitOf(result any) Exit {
	if judged, ok := result.(interface{ Exit() Exit }); ok {
		return judged.Exit()
	}
	return 0
}
