package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/watch"
)

// operation is a command that works on one release.
type operation struct {
	*cobra.Command
	app     *app
	judging judging
	release release.Release
}

func (a *app) operation(command *cobra.Command) *operation {
	o := &operation{Command: command, app: a}
	command.ValidArgsFunction = a.completeRelease
	o.judging.flags(command)
	a.outputFlags(command)
	return o
}

func (o *operation) historyFlag() {
	o.Flags().IntVar(&o.release.MaxHistory, "history-max", release.DefaultHistory, "How many revisions to keep; 0 keeps all")
}

func (o *operation) connectTo(name string) (err error) {
	r := &o.release
	if err := release.ValidateName(name); err != nil {
		return err
	} else if at := slices.IndexFunc(r.AllowDelete, func(text string) bool { return !strings.Contains(text, "/") }); at >= 0 {
		return release.Invalid(fmt.Errorf("--allow-delete %s: write Kind/name, such as PersistentVolumeClaim/data", r.AllowDelete[at]))
	} else if r.Viewing.Rules, err = o.judging.rules(); err != nil {
		return err
	} else if r.Client, r.Namespace, err = o.app.connect(); err != nil {
		return err
	}
	r.Name, r.Gate, r.Watcher, r.Admit = name, o.judging.gate, watch.On(r.Client, watch.Options{}), unlessControlled(r.Client)
	if r.MaxHistory == 0 && o.Flags().Changed("history-max") {
		r.MaxHistory = -1
	}
	return nil
}

func (o *operation) run(name, success string, do func(*release.Release) (*release.Result, error)) error {
	if err := o.connectTo(name); err != nil {
		return err
	}
	progress := o.app.printer().Progress()
	o.release.Observer = progress
	result, err := do(&o.release)
	progress.Close()
	return o.app.finish(result, err, success)
}

func changeFlags(command *cobra.Command, options *release.Options) {
	command.Flags().BoolVar(&options.TakeOwnership, "take-ownership", false, "Take over objects that exist and are not this release's")
	command.Flags().BoolVar(&options.Recreate, "recreate", false, "Delete and create anew an object whose immutable field changed; never a claim")
	removalFlags(command, options)
}

func removalFlags(command *cobra.Command, options *release.Options) {
	command.Flags().BoolVar(&options.NoHooks, "no-hooks", false, "Run no hooks")
	command.Flags().StringSliceVar(&options.AllowDelete, "allow-delete", nil, "Let this claim, volume, Namespace or CRD be deleted: `Kind/name`")
}
