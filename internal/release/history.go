package release

import (
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"

	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/store"
)

// Revision is one line of a history.
type Revision struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace"`
	Revision  int       `json:"revision"`
	Updated   time.Time `json:"updated"`
	// Status is Helm's word for it, and Verdict is how its rollout ended.
	Status      string `json:"status"`
	Verdict     string `json:"verdict"`
	Chart       string `json:"chart"`
	AppVersion  string `json:"appVersion,omitempty"`
	Source      string `json:"source,omitempty"`
	Controller  string `json:"controller,omitempty"`
	Description string `json:"description"`
}

// Describe reads the start of each record. One that is damaged is listed as such.
func Describe(entries []*store.Entry) []Revision {
	revisions, _ := parallel.Map(entries, func(entry *store.Entry) (Revision, error) {
		summary, err := entry.Summary()
		if err != nil {
			summary.Info.Description = "The record cannot be read: " + err.Error()
		}
		revision := Revision{
			Name: entry.Name, Namespace: entry.Namespace, Revision: entry.Version, Updated: summary.Info.LastDeployed, Status: entry.Status.String(),
			Verdict: verdictOf(entry, summary.Info.Description), AppVersion: summary.Chart.AppVersion, Source: entry.Source, Controller: entry.Controller,
			Description: strings.TrimPrefix(summary.Info.Description, verdictOf(entry, summary.Info.Description)+": "),
		}
		if summary.Chart.Version != "0.0.0" {
			revision.Chart = summary.Chart.Name + "-" + summary.Chart.Version
		}
		return revision, nil
	})
	return revisions
}

func verdictOf(entry *store.Entry, description string) string {
	for _, word := range []string{"Timed out", "Interrupted", "Abandoned"} {
		if strings.HasPrefix(description, word) {
			return word
		}
	}
	switch {
	case entry.Status == common.StatusFailed:
		return "Failed"
	case entry.Good() && entry.Judged():
		return "Healthy"
	}
	return "-"
}
