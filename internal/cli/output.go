package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/source"
)

// output is where a command's result goes.
type output struct {
	json    bool
	reports []string
	// delivered is set once the result has been written.
	delivered bool
}

func (a *app) formatFlag(command *cobra.Command) {
	command.Flags().FuncP("output", "o", "Output `format`: text or json", func(format string) error {
		if a.output.json = format == "json"; !a.output.json && format != "text" {
			return errors.New("use text or json")
		}
		return nil
	})
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (a *app) outputFlags(command *cobra.Command) {
	a.formatFlag(command)
	command.Flags().Func("report", "Also write the result to a `file`: JUnit if it ends in .xml, else Markdown", func(name string) error {
		if info, err := os.Stat(filepath.Dir(name)); err != nil || !info.IsDir() {
			return errors.New("its folder does not exist")
		}
		a.output.reports = append(a.output.reports, name)
		return nil
	})
}

// human returns where text for people goes.
func (a *app) human() io.Writer {
	if a.output.json {
		return a.Err
	}
	return a.Out
}

func (a *app) printer() *report.Printer { return report.NewPrinter(a.human()) }

// deliver writes a result wherever it was asked for, and sets the exit code.
func (a *app) deliver(result *release.Result, verdict string) (err error) {
	a.output.delivered, a.code = true, codeOf(result)
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		_, _ = io.WriteString(a.human(), report.Annotations(result))
	}
	for _, name := range a.output.reports {
		render, mode := report.Markdown, os.O_TRUNC
		if strings.EqualFold(filepath.Ext(name), ".xml") {
			render = report.JUnit
		} else if name == os.Getenv("GITHUB_STEP_SUMMARY") {
			mode = os.O_APPEND
		}
		file, openErr := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|mode, 0o666)
		if err = errors.Join(err, openErr); openErr == nil {
			_, writeErr := file.WriteString(render(result, verdict))
			err = errors.Join(err, writeErr, file.Close())
		}
	}
	if a.output.json {
		err = errors.Join(err, report.JSON(a.Out, result))
	}
	return err
}

// failure gives programs a document even when there is no verdict.
func (o *output) failure(a *app, err error) {
	if o.delivered {
		return
	}
	result := release.Judged("", nil)
	result.Status, result.Error = health.Unknown, source.Redact(err.Error())
	if located, is := errors.AsType[*manifest.Error](err); is && os.Getenv("GITHUB_ACTIONS") == "true" {
		place := located.File
		if located.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, located.Line)
		}
		_, _ = io.WriteString(a.human(), report.Annotation("error", place, "Invalid input", report.Clean(located.Err.Error())))
	}
	_ = a.deliver(result, "No verdict was reached.") // the first error is the one to tell of
}

func codeOf(result *release.Result) int {
	switch {
	case result.Outcome == gate.TimedOut || result.Outcome == release.Interrupted:
		return exitUndecided
	case result.Status == health.Healthy:
		return exitHealthy
	case result.Status == health.Failed || result.Status == health.Degraded || result.Status == health.Missing:
		return exitFailed
	}
	return exitUndecided
}

// finish ends an operation whose progress was shown. There may be a result, an error or both.
func (a *app) finish(result *release.Result, err error, success string) error {
	if result == nil {
		return err
	} else if err != nil {
		result.Error = err.Error()
	}
	a.printer().Result(result, success)
	return errors.Join(err, a.deliver(result, report.Verdict(result, success)))
}
