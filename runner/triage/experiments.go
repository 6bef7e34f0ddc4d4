package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raydiff/raydiff/runner"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/tally"
	"github.com/raydiff/raydiff/runner/target"
)

// fills are the two patterns that memory is filled with. Zero is what fresh
// memory holds when a read of it goes unnoticed; the other is plain to see.
var fills = [2]uint32{0, 0xBEBEBEBE}

// fillMemory exposes reads of uninitialised memory: the result follows the pattern, and repeats under each.
func (q *inquiry) fillMemory(ctx context.Context) error {
	if q.failure.Status == result.Error {
		return nil
	}
	memory := "device buffers"
	if len(q.trial.Workload.Command) > 0 {
		memory = "heap memory"
	}
	var attempts [4]result.Attempt
	for i := range attempts {
		trial := q.trial
		trial.Fill = &fills[i%2]
		e, err := q.series(ctx, fmt.Sprintf("with %s filled with 0x%08X", memory, *trial.Fill), trial, func(result.Rate) bool { return true })
		if attempts[i] = e.Example; err != nil || q.untried(e) {
			return err
		}
		if i == 0 {
			continue
		}
		// The first two must differ, and each later one must equal its twin.
		how, err := q.difference(ctx, &attempts[max(0, i-2)], &attempts[i])
		switch {
		case err != nil:
			return err
		case i == 1 && how == "":
			q.say("Filling %s with two different patterns changes nothing, so no uninitialised read of them shows.", memory)
			return nil
		case i > 1 && how != "":
			q.say("Its results vary even with the same pattern in %s, so uninitialised reads cannot be told from that.", memory)
			return nil
		}
	}
	how, err := q.difference(ctx, &attempts[0], &attempts[1])
	q.say("It depends on memory that it never wrote: the result repeats with %s filled with zeros (%s) and with 0x%08X (%s), but differs between the two: %s.",
		memory, attempts[0].Status, fills[1], attempts[1].Status, how)
	return err
}

// difference says how two attempts differ in their values or their ends, or returns "".
func (q *inquiry) difference(ctx context.Context, a, b *result.Attempt) (string, error) {
	switch j, err := disagreement(ctx, q.store, a, b); {
	case err != nil:
		return "", err
	case j != nil:
		return j.Output.Name + ": " + j.Comparison.Summary(), nil
	case tally.Signature(a) != tally.Signature(b):
		return strings.TrimSpace(b.Cause + " " + a.Cause), nil
	}
	return "", nil
}

// tryOtherDrivers groups the drivers that can run the workload by their results, to name the odd one out.
func (q *inquiry) tryOtherDrivers(ctx context.Context) error {
	ids, attempts := []string{q.Target}, []*result.Attempt{q.failure}
	for _, t := range q.lab.Targets {
		wanted := runner.Usual(&t) || q.run.Target(t.ID) != nil
		if t.ID == q.Target || !wanted || !slices.Contains(runner.APIsOf(q.trial.Workload), t.API) {
			continue
		}
		trial := q.trial
		trial.Target = t.ID
		e, err := q.seek(ctx, "on "+t.ID, trial)
		if err != nil {
			return err
		}
		if !q.untried(e) {
			ids, attempts = append(ids, t.ID), append(attempts, &e.Example)
		}
	}
	groups, err := groupBy(len(ids), func(first, other int) (bool, error) { return q.alike(ctx, attempts[first], attempts[other]) })
	if err != nil || len(ids) == 1 {
		return err
	}
	var clauses []string
	passing := 0
	for _, group := range groups {
		names := make([]string, len(group))
		for i, member := range group {
			names[i] = ids[member]
		}
		verb := plural(len(group), "fails in its own way", "fail alike")
		if !tally.Bad(attempts[group[0]]) {
			verb, passing = plural(len(group), "passes", "pass"), passing+len(group)
		}
		clauses = append(clauses, join(names)+" "+verb)
	}
	switch {
	case passing == len(ids)-1 && passing > 1:
		q.say("%s is the odd one out: %s.", q.Target, clauses[0])
	case passing == len(ids)-1:
		q.say("It differs on this driver: %s passes.", ids[1])
	case passing == 0:
		q.say("No driver passes, which points at the workload or its reference: %s.", strings.Join(clauses, "; "))
	default:
		q.say("Across drivers: %s.", strings.Join(clauses, "; "))
	}
	return nil
}

const loggingTitle = "with the driver's logging on"

// DriverLog returns the ends of what an explanation's attempt with logging on printed, or "" if it has none.
func DriverLog(files result.Files, e *result.Explanation) (string, error) {
	i := slices.IndexFunc(e.Experiments, func(x result.Experiment) bool { return strings.HasPrefix(x.Title, loggingTitle) })
	if i < 0 {
		return "", nil
	}
	stderr, stdout, err := runner.Streams(files, &e.Experiments[i].Example)
	return string(stdout) + string(stderr), err
}

// turnOnLogging keeps a failing attempt with the driver's own log.
func (q *inquiry) turnOnLogging(ctx context.Context) error {
	env := target.LoggingEnv(q.api)
	if len(env) == 0 {
		return nil
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		settings = append(settings, name+"="+env[name])
	}
	trial := q.trial
	trial.Logging = true
	e, err := q.seek(ctx, loggingTitle+" ("+strings.Join(settings, " ")+")", trial)
	switch a := e.Example; {
	case err != nil:
		return err
	case a.Fault != "":
		q.say("With the driver's logging on it says: %s", a.Fault)
	case e.Failures > 0 || q.failure.Broken == "":
		q.say("With the driver's logging on, no fault is named; the log is kept.")
	default:
		q.say("With the driver's logging on it %s, which suggests a matter of timing.", q.passes(e))
	}
	return nil
}
