package flow

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"git-decapod/constitution"
	"git-decapod/internal/env"
	"git-decapod/internal/interview"
	"git-decapod/internal/propose"
	"git-decapod/model"
)

// Interviewed says where the interview stands.
type Interviewed struct {
	Done      bool              `json:"done"`
	Question  *interview.Prompt `json:"question"`  // the next one
	Remaining int               `json:"remaining"` // before any follow-ups that answers bring
	Answers   interview.Answers `json:"answers"`
	Known     []interview.Known `json:"known,omitempty"`
	// The outcome is there when this very operation ended the round.
	*InterviewOutcome
	Next string `json:"next,omitempty"`
}

// InterviewOutcome is what the end of a round did and proposes.
type InterviewOutcome struct {
	Documents []interview.Document `json:"documents"`
	Nodes     []NodeChange         `json:"nodes"`
	Proposals interview.Proposals  `json:"proposals"`
}

// interviewer is a round in a working tree.
type interviewer struct {
	interview.Round
	e     *env.Env
	root  *os.Root
	rules env.Rules
	nodes map[string][]model.Node // that hold for each question, the newest first
}

func interviewing(ctx context.Context, e *env.Env, work func(*interviewer) (Interviewed, error)) (Interviewed, error) {
	if e.Repo.WorkTree == "" {
		return Interviewed{}, model.ExitUsage.Errorf("no_worktree", "there is no working tree here to ask about").WithFix("run it in a clone or a worktree")
	}
	root, err := os.OpenRoot(e.Repo.WorkTree)
	if err != nil {
		return Interviewed{}, err
	}
	defer root.Close()
	v := &interviewer{e: e, root: root}
	if v.Bank, err = interview.ReadBank(root.FS()); err != nil {
		return Interviewed{}, err
	}
	if err := v.recall(ctx); err != nil {
		return Interviewed{}, err
	}
	if err := v.survey(ctx); err != nil {
		return Interviewed{}, err
	}
	if v.Progress, err = interview.LoadProgress(e); err != nil {
		return Interviewed{}, err
	}
	return work(v)
}

// survey reads the repository, and adds to the bank the gates that init would write today.
func (v *interviewer) survey(ctx context.Context) error {
	paths, err := v.e.Repo.Git("ls-files", "-z", "--cached", "--others", "--exclude-standard").Records(ctx)
	if err != nil {
		return err
	}
	if v.rules, err = v.e.RulesOnDisk(); err != nil {
		return err
	}
	v.Facts = interview.Survey(v.root.FS(), paths, projectName(v.e))
	usual, err := constitution.ParseProofs(propose.For(propose.Project{Files: v.root.FS(), Paths: paths}).Proofs)
	if err != nil {
		return err
	}
	v.Facts[interview.FactTestCommand] = cmp.Or(testCommand(v.rules.Gates, model.ProofsFile, true), testCommand(usual.Gates, "the build files", false))
	var missing []interview.Gate
	for _, gate := range usual.Gates {
		named := slices.ContainsFunc(v.rules.Gates, func(has model.Gate) bool { return strings.EqualFold(has.Name, gate.Name) })
		// Without its setup, a gate would fail as soon as it was pasted.
		if !named && (usual.Setup.Command == "" || v.rules.Setup.Command != "") {
			missing = append(missing, interview.Gate{Name: gate.Name, Command: gate.Command, Tests: gate.Tests, Expect: gate.Expect, Why: "The build files suggest this."})
		}
	}
	v.Gates = append(missing, v.Gates...)
	return nil
}

// testCommand is sure of its answer only when one gate alone runs tests.
func testCommand(gates []model.Gate, from string, sure bool) interview.Fact {
	gates = slices.DeleteFunc(slices.Clone(gates), func(gate model.Gate) bool { return len(gate.Tests) == 0 && !strings.HasSuffix(gate.Name, "test") })
	if len(gates) == 0 {
		return interview.Fact{}
	}
	return interview.Fact{Value: gates[0].CommandLine(), From: from, Sure: sure && len(gates) == 1}
}

// update changes the latest progress, which another process may have moved on.
func (v *interviewer) update(ctx context.Context, change func() error) error {
	return v.e.Exclusively(ctx, "interview", func() (err error) {
		if v.Progress, err = interview.LoadProgress(v.e); err != nil {
			return err
		}
		if err := change(); err != nil {
			return err
		}
		return v.Save(v.e)
	})
}

func (v *interviewer) again(ctx context.Context) error {
	return v.update(ctx, func() error { v.Again(); return nil })
}

func (v *interviewer) take(ctx context.Context, reply interview.Reply) error {
	return v.update(ctx, func() error { return v.Take(reply) })
}

func (v *interviewer) report() Interviewed {
	s := v.Stand()
	out := Interviewed{Remaining: len(s.Waiting), Answers: s.Answers, Known: s.Known}
	switch {
	case len(s.Waiting) > 0:
		out.Question, out.Next = &s.Waiting[0], "git decapod interview answer "+s.Waiting[0].ID+" 'ANSWER'"
	case v.Finished:
		out.Done = true
	default:
		out.Next = "git decapod interview finish"
	}
	return out
}

// finish writes the documents before the nodes, which cite them. Whichever step fails, it can be run again.
func (v *interviewer) finish(ctx context.Context) (Interviewed, error) {
	if _, err := v.e.PrepareWrite(ctx); err != nil {
		return Interviewed{}, err
	}
	var outcome InterviewOutcome
	err := v.update(ctx, func() (err error) {
		if err := v.recall(ctx); err != nil {
			return err
		}
		before, now := (&interview.Round{Bank: v.Bank, Recorded: v.Recorded}).Stand(), v.Stand()
		outcome.Proposals, err = v.Propose(now.Answers, v.rules.Gates, v.rules.All())
		v.e.WarnOf("nothing is proposed, because an answer does not fit a gate or a rule", err)
		v.e.WarnOf("the proposals may repeat what the policy has", v.rules.Broken())
		var places map[string]interview.Place
		if outcome.Documents, places, err = interview.WriteDocuments(v.root, before, now); err != nil {
			return err
		}
		if outcome.Nodes, err = v.record(ctx, now, places); err != nil {
			return err
		}
		v.Close(now)
		v.Recorded = now.Answers
		return nil
	})
	out := v.report()
	out.InterviewOutcome = &outcome
	return out, err
}

// NextQuestionInput asks for the next question.
type NextQuestionInput struct {
	Again bool `json:"again,omitempty"` // start from the first, with the earlier answers as defaults
}

// NextQuestion says where the interview stands.
func NextQuestion(ctx context.Context, e *env.Env, in NextQuestionInput) (Interviewed, error) {
	return interviewing(ctx, e, func(v *interviewer) (_ Interviewed, err error) {
		if in.Again {
			err = v.again(ctx)
		}
		return v.report(), err
	})
}

// AnswerQuestion takes one reply, and ends the round if it was the last.
func AnswerQuestion(ctx context.Context, e *env.Env, reply interview.Reply) (Interviewed, error) {
	return interviewing(ctx, e, func(v *interviewer) (Interviewed, error) {
		if _, err := e.SignIn(ctx); err != nil {
			return Interviewed{}, err
		}
		if err := v.take(ctx, reply); err != nil {
			return Interviewed{}, err
		}
		if out := v.report(); out.Question != nil {
			return out, nil
		}
		return v.finish(ctx)
	})
}

// FinishInterview ends the round, as if the remaining questions had been skipped.
func FinishInterview(ctx context.Context, e *env.Env, _ struct{}) (Interviewed, error) {
	return interviewing(ctx, e, func(v *interviewer) (Interviewed, error) { return v.finish(ctx) })
}
