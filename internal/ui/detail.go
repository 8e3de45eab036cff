package ui

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

const maxMoments = 200

// moment is one entry of a timeline.
type moment struct {
	Time time.Time `json:"time"`
	// Tone is a health status, or empty for plain news.
	Tone    string `json:"tone"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	// Owner is the object of the release that an Event belongs to.
	Owner string `json:"owner,omitempty"`
}

// noted adds the changes of health between two sets of reports.
func noted(moments []moment, before, after []diagnose.Report, now time.Time) []moment {
	was := make(map[object.Key]string, len(before))
	for _, report := range before {
		was[report.Key()] = string(report.Status) + report.Reason
	}
	for _, report := range after {
		if old, known := was[report.Key()]; known && old != string(report.Status)+report.Reason {
			text := report.Message
			if len(report.Causes) > 0 {
				text = report.Causes[0].Message
			}
			moments = append(slices.Clip(moments[max(len(moments)-maxMoments, 0):]), moment{Time: now, Tone: string(report.Status), Subject: report.Key().String(), Text: string(report.Status) + ": " + text})
		}
	}
	return moments
}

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
		d.Timeline = append(d.Timeline, moment{Time: revision.Updated, Tone: tone, Subject: fmt.Sprintf("Revision %d", revision.Revision), Text: d.History[i].Description})
	}
	if d.Notes = append(d.Notes, t.live.View.Notes()...); cmp.Or(err, eventsErr) != nil {
		d.Notes = append(d.Notes, cmp.Or(err, eventsErr).Error())
	}
	diagnose.SortWorstFirst(d.Objects)
	slices.Reverse(d.History)
	slices.SortStableFunc(d.Timeline, func(a, b moment) int { return b.Time.Compare(a.Time) })
	d.Timeline = d.Timeline[:min(len(d.Timeline), maxMoments)]
	return d, nil
}

// events returns the Events about a release's objects, and about the pods that they made, some of which are gone.
func (b *board) events(ctx context.Context, t tile) (moments []moment, err error) {
	events, _, err := b.Client.List(ctx, kube.Selection{Resource: kube.Core("Event"), Namespace: t.Namespace}, true)
	owners := map[string]bool{}
	for _, report := range t.reports {
		owners[report.Key().String()] = true
	}
	for _, obj := range events {
		event := field.Of(obj)
		kind, name := event.At("involvedObject", "kind").Text(), event.At("involvedObject", "name").Text()
		if owner := ownerOf(kind, name, owners); owner != "" {
			tone := map[string]string{"Warning": "Degraded"}[event.At("type").Text()]
			moments = append(moments, moment{Time: field.EventTime(event), Tone: tone, Subject: kind + "/" + name, Owner: owner, Text: t.live.Mask(event.At("reason").Text() + ": " + event.At("message").Text())})
		}
	}
	return moments, err
}

// ownerOf goes by the suffixes that controllers add to a name.
func ownerOf(kind, name string, owners map[string]bool) string {
	parent := func(name string) string { return name[:max(strings.LastIndex(name, "-"), 0)] }
	candidates := append([]string{kind + "/" + name}, map[string][]string{
		"ReplicaSet": {"Deployment/" + parent(name)},
		"Job":        {"CronJob/" + parent(name)},
		"Pod":        {"Deployment/" + parent(parent(name)), "StatefulSet/" + parent(name), "DaemonSet/" + parent(name), "Job/" + parent(name), "CronJob/" + parent(parent(name))},
	}[kind]...)
	if at := slices.IndexFunc(candidates, func(candidate string) bool { return owners[candidate] }); at >= 0 {
		return candidates[at]
	}
	return ""
}
