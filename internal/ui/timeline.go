package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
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
	// Routine marks an Event that only says that a single pod goes its way.
	Routine bool `json:"routine,omitempty"`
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
			change := moment{Time: now, Tone: string(report.Status), Subject: report.Key().String(), Text: string(report.Status) + ": " + text}
			moments = append(slices.Clip(moments[max(len(moments)-maxMoments, 0):]), change)
		}
	}
	return moments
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
			moments = append(
				moments,
				moment{
					Time:    field.EventTime(event),
					Tone:    tone,
					Subject: kind + "/" + name,
					Owner:   owner,
					Routine: tone == "" && (kind == "Pod" || kind == "ReplicaSet"),
					Text:    t.live.Mask(event.At("reason").Text() + ": " + event.At("message").Text()),
				},
			)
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
