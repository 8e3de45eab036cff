package preflight

import (
	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/object"
)

// Finding is a cause that is foreseen for one object.
type Finding struct {
	Object object.Key `json:"object"`
	diagnose.Cause
	version string
}

// Find returns the finding that an object has a cause.
func Find(o *apply.Object, cause diagnose.Cause) Finding {
	return Finding{Object: o.Key, Cause: cause, version: o.Resource.Version}
}

// Reports returns a report on each object that has findings.
func Reports(findings []Finding) (reports []diagnose.Report) {
	index := map[object.Key]int{}
	for _, finding := range findings {
		if _, seen := index[finding.Object]; !seen {
			index[finding.Object] = len(reports)
			reports = append(reports, diagnose.Unread(finding.Object, finding.version, health.Result{Status: health.Healthy, Reason: finding.Reason}))
		}
		report := &reports[index[finding.Object]]
		if report.Causes = append(report.Causes, finding.Cause); finding.Class == diagnose.Certain {
			report.Status, report.Message = health.Failed, "would fail"
		} else if finding.Class.Faulty() && report.Status != health.Failed {
			report.Status, report.Message = health.Degraded, "may fail"
		}
	}
	return reports
}
