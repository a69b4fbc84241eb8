package cmd_test

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var printedFix = regexp.MustCompile(`(?m)^(?:fix|Next): (.*)$`)

// obey [PLACEHOLDER VALUE]... runs the fix that the last command gave, as it
// was printed, up to the "; " after which a fix explains or offers another way.
func obey(ts *testscript.TestScript, neg bool, args []string) {
	var answer struct {
		Fix   string
		Error struct{ Fix string }
	}
	stdout := ts.ReadFile("stdout")
	if json.Unmarshal([]byte(stdout), &answer) != nil {
		for _, line := range printedFix.FindAllStringSubmatch(stdout+ts.ReadFile("stderr"), -1) {
			answer.Fix = line[1]
		}
	}
	command, _, _ := strings.Cut(answer.Fix+answer.Error.Fix, "; ")
	if command == "" {
		ts.Fatalf("no fix was given")
	}
	run(ts, neg, []string{"sh", "-ec", strings.NewReplacer(args...).Replace(command)})
}
