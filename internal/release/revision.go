package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/release/common"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/store"
)

// installed is Helm's description of a first revision.
const installed = "Install complete"

// begin records the intent, before the first write.
func (r *rollout) begin(ctx context.Context, status common.Status, createNamespace bool) (*store.Lock, error) {
	info := &r.record.Info
	info.Status, info.Description, info.FirstDeployed, info.LastDeployed = status, "Under way", r.Client.Now(), r.Client.Now()
	if current := r.history.Current(); current != nil {
		if before, err := current.Open(ctx, r.Client); err == nil {
			info.FirstDeployed = before.Info.FirstDeployed
		}
	}
	lock, err := r.lock(ctx, r.record, createNamespace)
	if err != nil {
		return nil, err
	}
	if r.result.Revision, r.result.NewRevision = r.record.Version, true; lock.Entry.InParts() {
		r.warn(fmt.Sprintf("the record of revision %d is over 1 MiB and is stored in parts; helm cannot read that revision", r.record.Version))
	}
	return lock, nil
}

// succeed prunes while the revisions that list those objects still stand, and only then retires them.
func (r *rollout) succeed(ctx context.Context, lock *store.Lock, description string) error {
	return r.promote(ctx, lock.Entry, description, lock.Finish)
}

func (r *rollout) promote(ctx context.Context, promoted *store.Entry, description string, save func(context.Context) error) error {
	pruned, err := r.prune(ctx)
	if err != nil {
		r.warn(err.Error() + "; the next apply tries again")
	}
	r.record.Info.Status, r.record.Info.Description, r.record.Leftovers = common.StatusDeployed, description, pruned.leftovers()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.DefaultLease)
	defer cancel()
	if err := save(ctx); err != nil {
		return err
	}
	surplus := r.surplus(ctx)
	var tidying sync.WaitGroup
	tidying.Go(func() { r.tidied(r.history.Remove(ctx, surplus)) })
	for _, entry := range r.history.Entries {
		if entry != promoted && entry.Status == common.StatusDeployed && !slices.Contains(surplus, entry) {
			tidying.Go(func() { r.tidied(r.history.SetStatus(ctx, entry, common.StatusSuperseded, "")) })
		}
	}
	tidying.Wait()
	return nil
}

func (r *rollout) tidied(err error) {
	if err != nil && !errors.Is(err, store.ErrTaken) {
		r.warn("could not tidy the history: " + err.Error())
	}
}

func (r *rollout) fail(ctx context.Context, lock *store.Lock) error {
	verdict := map[gate.Outcome]string{gate.TimedOut: "Timed out", Interrupted: "Interrupted"}[r.result.Outcome]
	description := cmp.Or(verdict, "Failed")
	if cause := cmp.Or(Cause(r.result.Objects), r.result.Error); cause != "" {
		description += ": " + r.secrets.Text(cause)
	}
	r.record.Info.Status, r.record.Info.Description = common.StatusFailed, fmt.Sprintf("%.1000s", description)
	err := lock.Finish(ctx)
	if err == nil && ctx.Err() == nil && r.history.Busy() == nil {
		r.tidied(r.history.Remove(ctx, r.surplus(ctx)))
	}
	return err
}
