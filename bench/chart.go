package main

import (
	"fmt"
	"strings"
)

type bar struct {
	work, tool string
	seconds    float64
}

// drawChart scales each kind of work to its own slowest tool.
func drawChart(bars []bar) string {
	slowest := map[string]float64{}
	for _, b := range bars {
		slowest[b.work] = max(slowest[b.work], b.seconds)
	}
	var body strings.Builder
	y := 0
	for i, b := range bars {
		if i == 0 || b.work != bars[i-1].work {
			y += 30
			fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="600">%s</text>`+"\n", y, b.work)
		}
		colour, width := "#a9b4bd", max(440*b.seconds/slowest[b.work], 1)
		if y += 17; b.tool == "Landfall" {
			colour = "#0f6b7a"
		}
		fmt.Fprintf(
			&body,
			`<text x="150" y="%d" text-anchor="end">%s</text><rect x="158" y="%d" width="%.0f" height="12" fill="%s"/><text x="%.0f" y="%[1]d">%.2[7]f s</text>`+"\n",
			y,
			b.tool,
			y-10,
			width,
			colour,
			164+width,
			b.seconds,
		)
	}
	return fmt.Sprintf(
		`<svg xmlns="http://www.w3.org/2000/svg" width="680" height="%d" font-family="sans-serif" font-size="12" fill="#17222b"><rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n",
		y+16,
		&body,
	)
}
