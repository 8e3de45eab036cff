package report

import (
	"encoding/xml"
	"strings"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
)

type testSuite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Time     float64    `xml:"time,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *failure `xml:"failure"`
}

type failure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a result as one test for each object, and one for the whole.
func JUnit(result *release.Result, verdict string) string {
	suite := testSuite{Name: strings.TrimSpace("landfall " + result.Name), Time: result.Seconds, Cases: []testCase{{Class: "landfall", Name: "verdict"}}}
	if result.Status != health.Healthy {
		suite.Failures, suite.Cases[0].Failure = 1, &failure{Type: string(result.Status), Message: Clean(verdict), Text: Clean(result.Error)}
	}
	for _, report := range judged(result) {
		one := testCase{Class: Clean(report.Namespace), Name: Clean(report.Key().String())}
		if !report.Fine() {
			var text strings.Builder
			NewPrinter(&text).Tree([]diagnose.Report{report}, false)
			suite.Failures++
			one.Failure = &failure{Type: report.Reason, Message: Clean(release.Cause([]diagnose.Report{report})), Text: text.String()}
		}
		suite.Cases = append(suite.Cases, one)
	}
	suite.Tests = len(suite.Cases)
	text, _ := xml.MarshalIndent(suite, "", "  ") // these types always encode
	return xml.Header + string(text) + "\n"
}
