package ui

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
)

type detail struct {
	Row      row                `json:"row"`
	Objects  []diagnose.Report  `json:"objects"`
	Timeline []moment           `json:"timeline"`
	History  []release.Revision `json:"history"`
	Notes    []string           `json:"notes"`
}

func (b *board) detail(r *http.Request, which id) (any, error) {
	t, err := b.find(which)
	if err != nil {
		return nil, err
	}
	d := detail{Row: t.row(), Objects: []diagnose.Report{}, Timeline: append([]moment{}, t.moments...), History: []release.Revision{}, Notes: []string{}}
	if t.live == nil {
		return d, nil
	}
	events := make(chan []moment, 1)
	var eventsErr error
	go func() {
		var found []moment
		found, eventsErr = b.events(r.Context(), t)
		events <- found
	}()
	entries, err := store.List(r.Context(), b.Client, which.Namespace, which.Name)
	d.Objects, d.History, d.Timeline = append(d.Objects, t.reports...), release.Describe(entries), append(d.Timeline, <-events...)
	for i, revision := range d.History {
		d.History[i].Description = t.live.Mask(revision.Description)
		tone := map[string]string{"deployed": "Healthy", "failed": "Failed"}[revision.Status]
		d.Timeline = append(
			d.Timeline,
			moment{Time: revision.Updated, Tone: tone, Subject: fmt.Sprintf("Revision %d", revision.Revision), Text: d.History[i].Description},
		)
	}
	if d.Notes = append(d.Notes, t.live.View.Notes()...); cmp.Or(err, eventsErr) != nil {
		d.Notes = append(d.Notes, cmp.Or(err, eventsErr).Error())
	}
	b.addPods(r.Context(), t, d.Objects)
	diagnose.SortWorstFirst(d.Objects)
	slices.Reverse(d.History)
	slices.SortStableFunc(d.Timeline, func(a, b moment) int { return b.Time.Compare(a.Time) })
	d.Timeline = d.Timeline[:min(len(d.Timeline), maxMoments)]
	return d, nil
}

// maxPods is how many of a workload's pods the tree shows, the worst first.
const maxPods = 10

// addPods lists pods under their workloads. The list of all releases has no need of them.
func (b *board) addPods(ctx context.Context, t tile, reports []diagnose.Report) {
	for i := range reports {
		if reports[i].Pods == nil {
			continue
		}
		var pods []diagnose.Report
		if workload, _ := t.live.View.Object(ctx, reports[i].Key()); workload != nil {
			_ = t.live.View.Consult(ctx, func(cluster diagnose.Cluster) { // without them, the causes still show
				pods = diagnose.Options{Deep: true}.Of(workload, cluster, b.Client.Now()).Children
			})
		}
		reports[i].Children = pods[:min(len(pods), maxPods)]
		for j := range reports[i].Children {
			if pods[j].Status != health.Healthy {
				pods[j].Message = pods[j].Reason // the workload's cause says the rest
			}
		}
	}
}
