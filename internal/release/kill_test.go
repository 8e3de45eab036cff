package release_test

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/release"
	tc "landfall.dev/landfall/internal/testcluster"
)

// shortLease lets a test wait out a killed run. Only a run that is meant to die has it.
const shortLease = 3 * time.Second

// dying runs an operation that is killed at a write, and reports whether it got that far.
func (r rig) dying(write int, faults tc.Interceptor, do func(context.Context, rig)) bool {
	ctx, kill := context.WithCancel(r.T.Context())
	defer kill()
	victim := r.through(tc.Through(r.T, tc.KillAt(write, kill, faults)))
	victim.Lease = shortLease
	do(ctx, victim)
	return ctx.Err() != nil
}

func revision(number int, workload func(string) string) release.Load {
	version := strconv.Itoa(number)
	return plain(workload(version), tc.Claim("data"), tc.ConfigMap("shared", version), tc.ConfigMap("only-"+version, version))
}

func TestTheNextRunConvergesAfterAKillAtAnyWrite(t *testing.T) {
	apply := func(source release.Load) func(context.Context, rig) {
		return func(ctx context.Context, r rig) { _, _ = r.Apply(ctx, source) }
	}
	for name, operation := range map[string]struct {
		earlier int
		do      func(context.Context, rig)
	}{
		"install":        {0, apply(revision(1, web))},
		"upgrade":        {1, apply(revision(2, web))},
		"broken upgrade": {1, apply(revision(2, broken))},
		"rollback":       {2, func(ctx context.Context, r rig) { _, _ = r.Rollback(ctx, 1) }},
		"delete":         {2, func(ctx context.Context, r rig) { _, _ = r.Release.Delete(ctx, false) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			write := 1
			for killed := true; killed; write++ {
				killed = false
				t.Run(strconv.Itoa(write), func(t *testing.T) {
					r := rig{Space: tc.NewSpace(t)}.through(tc.Config(t))
					for number := range operation.earlier {
						r.passes(revision(number+1, web))
					}
					killed = r.dying(write, nil, operation.do)
					claim := r.Get("pvc/data").At("metadata", "uid").Text()
					if claim == "" && operation.earlier > 0 {
						t.Fatal("the claim is lost")
					}
					r.passes(revision(9, web))
					r.expectObjects("cm", "only-9 shared")
					r.Expect("cm/shared", "data.value", "9")
					if history := r.history(); history.Busy() != nil || len(history.Standing()) != 1 ||
						claim != "" && r.Get("pvc/data").At("metadata", "uid").Text() != claim {
						t.Error("a lock is left, or the claim was replaced")
					}
				})
			}
			if write < 6 {
				t.Errorf("only %d writes were tried", write)
			}
		})
	}
}

func TestAppliesAtOnceTakeTurns(t *testing.T) {
	r := newRig(t)
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			own, version := r.through(tc.Config(t)), strconv.Itoa(i)
			// It outlasts its lease, so only renewing it keeps the others out.
			own.Lease, own.Gate.Soak = 8*time.Second, time.Duration(i/3)*9*time.Second
			own.Observer = onReports(func() {
				got := r.Get("cm/shared").At("data", "value").Text()
				if got != version && r.Get("deploy/web").At("spec", "template", "metadata", "labels", "version").Text() == version &&
					r.Get("cm/shared").At("data", "value").Text() != version {
					t.Errorf("run %s sees the write of run %s", version, got)
				}
			})
			if result, err := own.Apply(t.Context(), revision(i, web)); err != nil || result.Outcome != gate.Passed || len(result.Warnings) > 0 {
				t.Errorf("%v, %+v", err, result)
			}
		})
	}
	group.Wait()
	r.expectStatuses("superseded superseded superseded deployed")
	r.expectObjects("cm", fmt.Sprintf("only-%s shared", r.Get("cm/shared").At("data", "value").Text()))
}
