package gitstore

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"

	"git-decapod/model"
)

// activityHint holds the counts up to some commit of the state.
const activityHint = "activity"

// Activity counts the operations in the trace, by agent's name and then by operation.
type Activity map[string]map[string]int

// Activity counts only the commits that have come since it was last asked.
func (s *Snapshot) Activity(ctx context.Context) (Activity, error) {
	var known struct {
		Through model.OID
		Counts  Activity
	}
	usable := json.Unmarshal([]byte(s.store.Recall(activityHint)), &known) == nil && known.Through.Valid() && known.Counts != nil
	if usable {
		usable, _ = s.store.Holds(ctx, s.Commit, known.Through)
	}
	if !usable {
		known.Through, known.Counts = "", Activity{}
	}
	if known.Through == s.Commit {
		return known.Counts, nil
	}
	args := []string{"rev-list", "--format=%b", string(s.Commit)}
	if known.Through != "" {
		args = append(args, "^"+string(known.Through))
	}
	if err := s.store.repo.Git(args...).Read(ctx, known.Counts.count); err != nil {
		return nil, err
	}
	known.Through = s.Commit
	data, err := json.Marshal(known)
	s.store.Remember(activityHint, string(data))
	return known.Counts, err
}

// count reads messages in which the trailer for the operation comes just before that for the actor.
func (a Activity) count(messages *bufio.Reader) error {
	for previous := ""; ; {
		line, err := messages.ReadString('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		line = strings.TrimSuffix(line, "\n")
		op, isOp := strings.CutPrefix(previous, trailerOp)
		if id, isActor := strings.CutPrefix(line, trailerAgent); isOp && isActor {
			if agent, err := model.ParseAgent(id); err == nil {
				a.add(agent.Name(), op)
			}
		}
		previous = line
	}
}

func (a Activity) add(name, op string) {
	if a[name] == nil {
		a[name] = map[string]int{}
	}
	a[name][op]++
}
