package release

import (
	"context"

	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
)

// Resume finishes a revision that failed and stayed in place, now that its objects have healed.
func (r *Release) Resume(ctx context.Context) (*Result, error) {
	return r.operate(ctx, true, func(ctx context.Context, op *operation) (*Result, error) {
		failed := op.history.Current()
		if failed == nil {
			return nil, op.notFound()
		}
		s, err := op.restoring(ctx, failed)
		if err != nil {
			return nil, err
		}
		if s.result.Revision, s.post = failed.Version, helmrelease.HookPostUpgrade; op.history.Healthy() == nil {
			s.post = helmrelease.HookPostInstall
		}
		s.start()
		err = op.locked(ctx, func() error {
			if err := s.await(ctx, s.applier, nil); err != nil {
				return err
			} else if err := s.runHooks(ctx, s.post); err != nil {
				return err
			}
			return s.promote(ctx, failed, "Healed after it had failed", func(ctx context.Context) error {
				return op.history.SetStatus(ctx, failed, common.StatusDeployed, "")
			})
		})
		return s.end(ctx, err)
	})
}
