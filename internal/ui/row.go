package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
)

// row is one line of the list.
type row struct {
	id
	Status   health.Status `json:"status"`
	Severity int           `json:"severity"`
	Cause    string        `json:"cause"`
	// Remark is what else is worth knowing, such as a failed upgrade behind a healthy release.
	Remark   string    `json:"remark"`
	Manager  string    `json:"manager"`
	Chart    string    `json:"chart"`
	Revision int       `json:"revision"`
	Updated  time.Time `json:"updated,omitzero"`
	Healthy  int       `json:"healthy"`
	Objects  int       `json:"objects"`
}

func (t *tile) row() row {
	r := row{
		id: t.id, Status: diagnose.Worst(t.reports), Cause: cmp.Or(t.problem, release.Cause(t.reports)), Manager: t.manager,
		Chart: t.last.Chart, Revision: t.last.Revision, Updated: t.last.Updated, Objects: len(t.reports),
	}
	for i := range t.reports {
		if t.reports[i].Fine() {
			r.Healthy++
		}
	}
	switch {
	case t.reports == nil:
		r.Status = health.Unknown
	case t.asleep && r.Status == health.Healthy:
		r.Status, r.Remark = health.Suspended, "Hibernated"
	case t.last.Status == "failed" && r.Cause == "":
		r.Remark = fmt.Sprintf("Revision %d failed: %s", t.last.Revision, t.last.Description)
	case t.last.Status != "deployed" && t.last.Status != "failed":
		if r.Remark = fmt.Sprintf("Revision %d is %s", t.last.Revision, t.last.Status); r.Status == health.Healthy || r.Status == health.Missing {
			r.Status = health.Progressing
		}
	case strings.HasPrefix(t.last.Description, "Rollback to"):
		r.Remark = strings.Replace(t.last.Description, "Rollback to", "Rolled back to revision", 1)
	}
	if w := t.wanted; w != nil {
		if r.Manager = "controller"; !w.ready && w.cause != r.Cause {
			r.Remark = strings.TrimSuffix(cmp.Or(w.phase, "Pending")+": "+w.cause, ": ")
		}
		if t.stop == nil && w.stuck {
			r.Status = health.Failed
		} else if t.stop == nil {
			r.Status = health.Progressing
		}
	}
	if t.live != nil {
		r.Remark = t.live.Mask(r.Remark) // Helm's descriptions may quote a Secret
	}
	r.Severity = r.Status.Severity()
	return r
}
