package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// sample is one run of one command.
type sample struct{ seconds, cpu, megabytes, requests float64 }

func (s sample) String() string {
	return fmt.Sprintf("%.3f | %.2f | %.0f | %.0f", s.seconds, s.cpu, s.megabytes, s.requests)
}

const sampleColumns = "Seconds | CPU seconds | Peak MB | Requests"

var helmProgram = sync.OnceValue(func() string {
	return strings.TrimSpace(string(must(exec.Command("go", "tool", "-n", "helm").Output())))
})

func command(line string) *exec.Cmd {
	words := strings.Fields(line)
	switch words[0] {
	case "landfall":
		words[0] = "bin/landfall"
	case "helm":
		words[0] = helmProgram()
	case "floor":
		words = append([]string{must(os.Executable())}, words...)
	}
	return exec.Command(words[0], words[1:]...)
}

// measure runs a command line, which must succeed.
func (b *bench) measure(format string, arguments ...any) sample {
	process, requests := command(fmt.Sprintf(format, arguments...)), b.audit()
	var errs bytes.Buffer
	process.Stderr = &errs
	began := time.Now()
	check(process.Start())
	// The peak that wait(2) gives includes this process's own from before the exec.
	peak, ended := make(chan float64), make(chan struct{})
	go func() {
		for highest := 0.0; ; {
			select {
			case <-ended:
				peak <- highest
				return
			case <-time.After(3*time.Millisecond + time.Since(began)/100):
				highest = max(highest, memoryOf(process.Process.Pid, "VmHWM"))
			}
		}
	}()
	err := process.Wait()
	seconds := time.Since(began).Seconds()
	if close(ended); err != nil {
		panic(fmt.Sprint(process.Args, ": ", err, "\n", &errs))
	}
	return sample{seconds, (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds(), <-peak, float64(len(requests()))}
}

// memoryOf reads megabytes from /proc. It gives 0 where there is none.
func memoryOf(pid int, name string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	return must(strconv.ParseFloat(string(match[1]), 64)) / 1024
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func median(samples []sample) sample {
	var columns [4][]float64
	for _, s := range samples {
		for i, value := range []float64{s.seconds, s.cpu, s.megabytes, s.requests} {
			columns[i] = append(columns[i], value)
		}
	}
	return sample{middle(columns[0]), middle(columns[1]), middle(columns[2]), middle(columns[3])}
}

// repeat is the median of a command that can simply be run again.
func (b *bench) repeat(format string, arguments ...any) sample {
	samples := make([]sample, b.runs)
	for i := range samples {
		samples[i] = b.measure(format, arguments...)
	}
	return median(samples)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// settle lets the control plane finish what the last command set off.
func settle(after sample) {
	time.Sleep(min(time.Duration(after.requests)*3*time.Millisecond, 1500*time.Millisecond))
}
