package gate_test

import (
	"fmt"
	"testing"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
)

var start = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

func report(name string, status health.Status, causes ...diagnose.Cause) diagnose.Report {
	return diagnose.Report{APIVersion: "apps/v1", Kind: "Deployment", Name: name, Result: health.Result{Status: status}, Causes: causes}
}

func TestWhenTheGateDecides(t *testing.T) {
	type reports = []diagnose.Report
	always := func(all ...diagnose.Report) func(int) reports { return func(int) reports { return all } }
	mayHeal := diagnose.Cause{Class: diagnose.MayHeal, Reason: "SecretNotFound"}
	// The kubelet tries at 0, 10, 30, 70 and 150 s.
	attempts := func(second int) (count int, last time.Time) {
		for _, try := range []int{0, 10, 30, 70, 150} {
			if try <= second {
				count, last = count+1, at(try)
			}
		}
		return count, last
	}
	crashing := func(second int) diagnose.Report {
		count, last := attempts(second)
		return report("web", health.Degraded, diagnose.Cause{Class: diagnose.Crashing, Crashes: count, TriedAt: last, Retried: true})
	}
	onTrial, silent, optional := report("web", health.Healthy), report("widget", health.Progressing), report("hpa", health.Degraded, mayHeal)
	onTrial.Trial, silent.Reason, silent.Edited, optional.Advisory = diagnose.Trial{Start: start, Length: 5 * time.Second}, health.ReasonNoStatus, start, true
	for name, c := range map[string]struct {
		options gate.Options
		reports func(second int) reports
		want    gate.Outcome
		second  int
	}{
		"healthy":             {reports: always(report("web", health.Healthy), report("paused", health.Suspended), optional), want: gate.Passed},
		"certain":             {reports: always(report("web", health.Failed, diagnose.Cause{Class: diagnose.Certain}), report("db", health.Progressing)), want: gate.Failed},
		"may heal":            {reports: always(report("web", health.Degraded, mayHeal)), want: gate.Failed, second: 30},
		"undecidable":         {reports: always(report("web", health.Progressing, diagnose.Cause{Class: diagnose.Undecidable})), want: gate.TimedOut, second: 300},
		"unreadable":          {reports: always(report("web", health.Unknown)), want: gate.TimedOut, second: 300},
		"no readiness probe":  {reports: always(onTrial), want: gate.Passed, second: 5},
		"no status":           {reports: always(silent), want: gate.Passed, second: 10},
		"the fourth crash":    {reports: func(s int) reports { return reports{crashing(s)} }, want: gate.Failed, second: 70},
		"an autoscaler helps": {reports: always(report("web", health.Degraded, diagnose.Cause{Class: diagnose.MayHeal, HelpComing: true})), want: gate.TimedOut, second: 300},
		"a pull is retried past the patience": {options: gate.Options{Patience: 40 * time.Second}, want: gate.Failed, second: 70, reports: func(s int) reports {
			_, last := attempts(s)
			return reports{report("web", health.Degraded, diagnose.Cause{Class: diagnose.MayHeal, Retried: true, TriedAt: last})}
		}},
		"one more retry once the database is up": {want: gate.Failed, second: 150, reports: func(s int) reports {
			return reports{crashing(s), report("db", map[bool]health.Status{false: health.Progressing, true: health.Healthy}[s > 80])}
		}},
		"an attempt from before this deploy": {want: gate.Failed, second: 10, reports: func(s int) reports {
			return reports{report("web", health.Failed, diagnose.Cause{Class: diagnose.Certain, Retried: true, TriedAt: at(min(s/10*20-10, s))})}
		}},
		"a soak starts anew": {options: gate.Options{Soak: 20 * time.Second}, want: gate.Passed, second: 36, reports: func(s int) reports {
			return reports{report("web", map[bool]health.Status{true: health.Progressing, false: health.Healthy}[s == 15])}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Since = start
			judge := gate.New(c.options, start)
			for second := 0; ; second++ {
				if outcome := judge.Decide(c.reports(second), at(second)).Outcome; outcome != gate.Waiting {
					if outcome != c.want || second != c.second {
						t.Errorf("%s at %d s, want %s at %d s", outcome, second, c.want, c.second)
					}
					return
				}
			}
		})
	}
}

func Example() {
	reports := []diagnose.Report{report("cart", health.Degraded, diagnose.Cause{Class: diagnose.MayHeal, Message: "Secret db does not exist"})}
	judge := gate.New(gate.Options{Patience: 30 * time.Second}, start)
	first := judge.Decide(reports, start)
	fmt.Println(first.Outcome, "for", first.Wake.Sub(start))
	fmt.Println(judge.Decide(reports, first.Wake).Outcome)
	// Output:
	// Waiting for 30s
	// Failed
}
