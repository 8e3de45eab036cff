package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
)

// page reads the stream that the web page does.
func (r running) page() {
	process := command("landfall ui")
	stdout, statuses := must(process.StdoutPipe()), map[string]string{}
	var stream *bufio.Reader
	await := func(met func() bool) {
		for !met() {
			var news struct {
				Rows []struct{ Name, Status string }
			}
			if data, is := strings.CutPrefix(must(stream.ReadString('\n')), "data: "); is {
				check(json.Unmarshal([]byte(data), &news))
			}
			for _, row := range news.Rows {
				if delete(statuses, row.Name); row.Status != "Unknown" {
					statuses[row.Name] = row.Status
				}
			}
		}
	}
	defer func() { _, _ = process.Process.Signal(os.Interrupt), process.Wait() }()
	loaded := timed(func() {
		check(process.Start())
		address := strings.Fields(must(bufio.NewReader(stdout).ReadString('\n')))[1]
		stream = bufio.NewReader(must(http.Get(address + "api/rows")).Body) //nolint:bodyclose // it ends with the process
		await(func() bool { return len(statuses) >= 1000 })
	})
	var pushes []float64
	for i := range 3 * r.runs {
		name := fmt.Sprint("app-", 500+i)
		r.breakPod(name)
		pushes = append(pushes, timed(func() { await(func() bool { return statuses[name] != "Healthy" }) }))
	}
	fmt.Printf(
		"| `landfall ui`, until 1,000 releases are judged | %.1f s, %.0f MB |\n| A broken pod is pushed to the page | %.0f ms |\n",
		loaded,
		memoryOf(process.Process.Pid, "VmHWM"),
		middle(pushes)*1000,
	)
}
