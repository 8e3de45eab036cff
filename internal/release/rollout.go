package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// rollout is the work of bringing the cluster to one record.
type rollout struct {
	*operation
	record    *store.Record
	pre, post helmrelease.HookEvent
	resolver  *apply.Resolver
	applier   *apply.Applier
	// definitions are the chart's crds/, which go first.
	definitions, steps []*apply.Step
	waves              []apply.Wave
	dropped            []*apply.Object
	// lost objects are of a kind that is no longer served.
	lost []*apply.Object
	// awaited, unless nil, narrows the final wait.
	awaited []object.Key
	result  *Result

	began    time.Time
	since    time.Time
	deadline time.Time
	// documents says where each object was written.
	documents map[object.Key]manifest.Document
	sources   *manifest.Index
	shown     func(hookPath string) string
	// replaced holds the pods that were deleted to free a StatefulSet.
	replaced map[string]bool
}

func (op *operation) newRollout(record *store.Record) *rollout {
	documents := map[object.Key]manifest.Document{}
	return &rollout{
		operation: op, record: record, resolver: op.storedResolver(), result: &Result{}, began: time.Now(),
		documents: documents, sources: manifest.NewIndex(documents), replaced: map[string]bool{},
	}
}

// observe opens the watches, which then stay open until the verdict.
func (r *rollout) observe(ctx context.Context, objects []*apply.Object) (err error) {
	for _, o := range objects {
		r.documents[o.Key] = o.Document
	}
	declared := apply.Unstructured(objects)
	r.secrets.Learn(declared...)
	for _, o := range r.lost {
		o.Key.Namespace = cmp.Or(o.Key.Namespace, r.Namespace)
		declared = append(declared, o.Key.Stub(o.Object.GroupVersionKind().Version))
	}
	if r.applier, err = r.follow(ctx, slices.Concat(declared, r.Checks)); err != nil {
		return err
	}
	for _, written := range r.written {
		r.applier.View.Wrote(written)
	}
	return nil
}

func (r *rollout) assess(ctx context.Context, objects []*apply.Object) (err error) {
	steps, err := r.applier.Assess(ctx, objects)
	if err != nil {
		return Invalid(err)
	}
	r.definitions, r.steps = nil, nil
	var live []*unstructured.Unstructured
	for _, s := range steps {
		if s.Shared {
			r.definitions = append(r.definitions, s)
		} else if r.steps = append(r.steps, s); s.Key.GroupKind() == object.Secret && s.Action != apply.Unchanged {
			live = append(live, s.Live)
		}
	}
	r.secrets.Learn(live...)
	r.waves, err = apply.Waves(r.steps)
	return Invalid(err)
}

func (r *rollout) allSteps() []*apply.Step { return slices.Concat(r.definitions, r.steps) }

func (r *rollout) changes() (changed int) {
	for _, s := range r.allSteps() {
		if s.Action != apply.Unchanged {
			changed++
		}
	}
	return changed
}

func (r *rollout) counts() string {
	return fmt.Sprintf("%d changed, %d unchanged", r.changes(), len(r.definitions)+len(r.steps)-r.changes())
}

// touched reports whether any object of the release may have been written.
func (r *rollout) touched() bool {
	return slices.ContainsFunc(r.steps, func(s *apply.Step) bool { return s.Attempted })
}

// errDecided ends a rollout whose result says why it did not pass.
var errDecided = errors.New("the rollout did not pass")

// start sets the clock going.
func (r *rollout) start() {
	r.deadline = time.Now().Add(r.timeout())
	if r.result.NewRevision || r.changes() > 0 {
		r.since = r.Client.Now()
	}
}

// run takes the steps of a revision up to its verdict. Its error is for a fault other than a verdict.
func (r *rollout) run(ctx context.Context) error {
	r.start()
	err := r.write(ctx, r.definitions)
	if err == nil {
		err = r.runHooks(ctx, r.pre)
	}
	if err == nil && len(r.result.Hooks) > 0 {
		r.stage("%s: applying", r.Name)
	}
	if err == nil {
		err = r.writeWaves(ctx)
	}
	if err == nil {
		err = r.await(ctx, r.applier, nil)
	}
	if err == nil {
		err = r.runHooks(ctx, r.post)
	}
	return r.conclude(ctx, err)
}

func (r *rollout) writeWaves(ctx context.Context) error {
	for _, wave := range r.waves {
		if len(wave.After) > 0 {
			slices.SortFunc(wave.After, object.Compare)
			if err := r.await(ctx, r.applier, slices.Compact(wave.After)); err != nil {
				return err
			}
		}
		if err := r.write(ctx, wave.Steps); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) write(ctx context.Context, steps []*apply.Step) error {
	return r.writeWith(ctx, r.applier, steps)
}

// end concludes steps that make no revision. If another run got the lock first there is no result, so the operation begins anew.
func (r *rollout) end(ctx context.Context, err error) (*Result, error) {
	if errors.Is(err, store.ErrTaken) {
		return nil, err
	}
	return r.result, r.conclude(ctx, err)
}

// conclude turns the end of the steps into an outcome.
func (r *rollout) conclude(ctx context.Context, err error) error {
	r.result.addSteps(r.allSteps())
	for _, s := range r.steps {
		if s.Result != nil {
			r.written = append(r.written, s.Result)
		}
	}
	for _, note := range r.applier.View.Notes() {
		r.warn(note)
	}
	r.result.Seconds = seconds(r.began)
	switch cause := context.Cause(ctx); {
	case err == nil:
		r.result.conclude(gate.Passed)
	case errors.Is(err, errDecided):
	case errors.Is(cause, store.ErrLockLost):
		r.result.conclude(Interrupted)
		return cause
	case cause != nil || errors.Is(err, errPreempted):
		r.result.conclude(Interrupted)
	default:
		r.result.conclude(gate.Failed)
		r.result.Error = err.Error()
		return err
	}
	return nil
}

// Locate points each cause at the file and line of its field, on a copy.
func Locate(reports []diagnose.Report, sources *manifest.Index) []diagnose.Report {
	reports = slices.Clone(reports)
	for i := range reports {
		if len(reports[i].Causes) == 0 {
			continue
		}
		key := reports[i].Key()
		reports[i].Causes = slices.Clone(reports[i].Causes)
		for j, cause := range reports[i].Causes {
			if cause.Via != nil {
				cause.Field = ""
			}
			reports[i].Causes[j].Source = sources.Position(key, cause.Field)
		}
	}
	return reports
}

func (r *rollout) locate(reports []diagnose.Report) []diagnose.Report {
	return Locate(reports, r.sources)
}

func (r *rollout) show(reports []diagnose.Report) {
	r.tell(func(o Observer) { o.Reports(r.secrets.Reports(r.locate(reports))) })
}
