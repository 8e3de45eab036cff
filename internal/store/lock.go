package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// DefaultLease is how long a lock outlives its holder.
const DefaultLease = 25 * time.Second

const (
	holderAnnotation  = "landfall.dev/holder"
	expiresAnnotation = "landfall.dev/expires"

	statusLock common.Status = "lock"
)

var (
	// ErrTaken means that someone else changed the release first.
	ErrTaken = errors.New("another run has taken over the release")
	// ErrLockLost ends an operation that could not renew its lock in time.
	ErrLockLost = errors.New("lost the lock on the release")
)

// Lock is the right to change a release. It is the Secret of the next revision, which only one run can create.
type Lock struct {
	// Entry is the revision under way.
	Entry   *Entry
	history *History
	holder  string
	stop    func()
}

// Lock stores record as the next revision, and holds it. A nil record makes a lock
// that is no revision. Lost is called before the lock could expire unrenewed.
func (h *History) Lock(ctx context.Context, record *Record, lease time.Duration, lost func(error)) (*Lock, error) {
	host, _ := os.Hostname()
	l := &Lock{history: h, holder: fmt.Sprintf("%s, process %d/%s", host, os.Getpid(), rand.Text()[:10])}
	version, lease := h.Next(), cmp.Or(lease, DefaultLease)
	s := stored{labels: h.ownLabels(version, statusLock), annotations: map[string]string{}}
	if record != nil {
		var labels map[string]string
		if last := h.Last(); last != nil {
			labels = last.secret.GetLabels()
		}
		var err error
		record.Name, record.Namespace, record.Version, record.ApplyMethod = h.Name, h.Namespace, version, "ssa"
		if s, err = record.store(labels, h.client.Now(), nil); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	s.annotations[holderAnnotation], s.annotations[expiresAnnotation] = l.holder, h.expiry(lease)
	// Once sent, it must be answered, or an interrupt would leave a lock behind.
	secret, err := h.create(context.WithoutCancel(ctx), fmt.Sprintf("sh.helm.release.v1.%s.v%d", h.Name, version), s)
	if err != nil {
		return nil, err
	} else if l.Entry = NewEntry(secret); l.Entry.annotation(holderAnnotation) != l.holder {
		return nil, ErrTaken
	}
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	done, held := make(chan struct{}), *l.Entry
	l.stop = func() { stop(); <-done }
	go func() { defer close(done); l.renew(renewing, &held, began, lease, lost) }()
	if l.Entry.record = record; record != nil {
		h.Entries = append(h.Entries, l.Entry)
	}
	for i, part := range s.parts {
		secret, err := h.create(ctx, l.Entry.partName(i), stored{labels: h.ownLabels(version, "part"), data: map[string]string{"part": wrap(part)}})
		if err != nil {
			l.stop()
			return nil, errors.Join(err, h.Remove(context.WithoutCancel(ctx), []*Entry{l.Entry}))
		}
		h.parts = append(h.parts, NewEntry(secret))
	}
	return l, nil
}

func (h *History) ownLabels(version int, status common.Status) map[string]string {
	return map[string]string{"owner": "landfall", "name": h.Name, "version": strconv.Itoa(version), "status": status.String()}
}

func (h *History) expiry(lease time.Duration) string {
	return h.client.Now().Add(lease).UTC().Format(time.RFC3339Nano)
}

// create returns the Secret of that name, whoever made it: a retry may meet its own first attempt.
func (h *History) create(ctx context.Context, name string, s stored) (*unstructured.Unstructured, error) {
	secret, err := h.client.Send(ctx, kube.Request{Method: http.MethodPost, Path: Secrets.Path(h.Namespace, ""), Accept: kube.MetadataOnly}, map[string]any{
		"apiVersion": "v1", "kind": "Secret", "type": SecretType, "data": s.data,
		"metadata": map[string]any{"name": name, "labels": s.labels, "annotations": s.annotations},
	})
	if apierrors.IsAlreadyExists(err) {
		if secret, err = h.client.Get(ctx, Secrets, h.Namespace, name); secret == nil && err == nil {
			err = ErrTaken
		} else if err == nil && secret.GetLabels()["name"] != h.Name {
			err = fmt.Errorf("the Secret %s is in the way, and is no record of this release", name)
		}
	}
	return secret, err
}

func annotationPath(name string) string {
	return "/metadata/annotations/" + strings.ReplaceAll(name, "/", "~1")
}

func (l *Lock) stillOurs() kube.PatchStep {
	return kube.Provided(annotationPath(holderAnnotation), l.holder)
}

func (l *Lock) renew(ctx context.Context, held *Entry, renewed time.Time, lease time.Duration, lost func(error)) {
	for kube.Sleep(ctx, time.Until(renewed.Add(lease/5))) {
		// The margin is for clocks, and for writes that are on their way.
		inTime, cancel := context.WithDeadline(ctx, renewed.Add(lease*5/6))
		renewed = time.Now()
		_, err := l.history.patch(inTime, held, l.stillOurs(), kube.Set(annotationPath(expiresAnnotation), l.history.expiry(lease)))
		if cancel(); err != nil && ctx.Err() == nil {
			lost(fmt.Errorf("%w: %w", ErrLockLost, err))
			return
		}
	}
}

// Finish saves the record as it now is, which frees the lock. A lock that is no revision is deleted.
func (l *Lock) Finish(ctx context.Context) error {
	l.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), DefaultLease)
	defer cancel()
	if l.Entry.record == nil {
		return l.history.remove(ctx, l.Entry)
	}
	if err := l.history.rewrite(ctx, l.Entry, l.stillOurs()); errors.Is(err, ErrTaken) {
		return ErrLockLost
	} else if err != nil {
		return fmt.Errorf("record the outcome of revision %d: %w", l.Entry.Version, err)
	}
	return nil
}
