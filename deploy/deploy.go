// Package deploy holds the chart that installs the controller.
package deploy

import "embed"

// Chart is the folder "chart".
//
//go:embed chart
var Chart embed.FS
