package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const relayFlag = "relay"

// delayed returns the git configuration that puts the remote a round trip away.
func delayed(roundTrip time.Duration) (map[string]string, error) {
	if roundTrip == 0 {
		return nil, nil
	}
	self, err := os.Executable()
	settings := map[string]string{}
	for _, service := range []string{"upload", "receive"} {
		settings["remote.origin."+service+"pack"] = fmt.Sprintf("'%s' -%s %s -- git %s-pack", self, relayFlag, roundTrip, service)
	}
	return settings, err
}

// relay stands between git and the program that serves it, as a network would.
// The request to start it, and all that passes either way, arrive half a round trip late.
func relay(ctx context.Context, roundTrip time.Duration, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("-%s needs a command", relayFlag)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	in, failed := cmd.StdinPipe()
	out, err := cmd.StdoutPipe()
	time.Sleep(roundTrip / 2)
	if err := errors.Join(failed, err, cmd.Start()); err != nil {
		return err
	}
	// The server's own exit tells whether it got all that it needed.
	go func() { _, _ = copyLate(in, os.Stdin, roundTrip/2), in.Close() }()
	return errors.Join(copyLate(os.Stdout, out, roundTrip/2), cmd.Wait())
}

// copyLate goes on reading while it waits, so the delay does not limit the bandwidth.
func copyLate(to io.Writer, from io.Reader, delay time.Duration) error {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for {
			data := make([]byte, 1<<16)
			n, err := from.Read(data)
			if n > 0 {
				pieces <- piece{data[:n], time.Now().Add(delay)}
			}
			if err != nil {
				return
			}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		if _, err := to.Write(p.data); err != nil {
			return err
		}
	}
	return nil
}
