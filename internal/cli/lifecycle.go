package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/release"
)

func (a *app) rollback() *cobra.Command {
	o := a.operation(&cobra.Command{
		Use: "rollback NAME [REVISION]", Short: "Go back to an earlier revision, by default the last healthy one", Args: arguments("NAME", "[REVISION]"),
		Example: "  landfall rollback shop\n  landfall rollback shop 7",
	})
	changeFlags(o.Command, &o.release.Options)
	o.historyFlag()
	o.RunE = func(command *cobra.Command, args []string) error {
		revision, err := strconv.ParseUint(append(args, "0")[1], 10, 31)
		if err != nil {
			return release.Invalid(fmt.Errorf("%q is not the number of a revision", args[1]))
		}
		return o.run(args[0], "Healthy", func(r *release.Release) (*release.Result, error) { return r.Rollback(command.Context(), int(revision)) })
	}
	return o.Command
}

func (a *app) delete() *cobra.Command {
	o := a.operation(&cobra.Command{
		Use:     "delete NAME",
		Aliases: []string{"uninstall"},
		Short:   "Delete a release, keeping its claims, volumes, Namespaces and CRDs",
		Args:    arguments("NAME"),
		Example: "  landfall delete shop\n  landfall delete shop --wait --allow-delete PersistentVolumeClaim/uploads",
	})
	removalFlags(o.Command, &o.release.Options)
	wait := o.Flags().Bool("wait", false, "Wait until the objects are gone")
	lenient := o.Flags().Bool("ignore-not-found", false, "Succeed if the release does not exist")
	o.RunE = func(command *cobra.Command, args []string) error {
		return o.run(args[0], "Deleted", func(r *release.Release) (*release.Result, error) {
			result, err := r.Delete(command.Context(), *wait)
			if *lenient && errors.Is(err, release.ErrNotFound) {
				return release.Judged(gate.Passed, nil), nil
			}
			return result, err
		})
	}
	return o.Command
}

func (a *app) hibernate() *cobra.Command {
	o := a.operation(
		&cobra.Command{
			Use:     "hibernate NAME",
			Short:   "Scale a release to zero and suspend its CronJobs",
			Args:    arguments("NAME"),
			Example: "  landfall hibernate shop -n staging",
		},
	)
	o.RunE = func(command *cobra.Command, args []string) error {
		return o.run(args[0], "Hibernated", func(r *release.Release) (*release.Result, error) { return r.Hibernate(command.Context()) })
	}
	return o.Command
}

func (a *app) wake() *cobra.Command {
	o := a.operation(
		&cobra.Command{Use: "wake NAME", Short: "Bring a hibernated release back", Args: arguments("NAME"), Example: "  landfall wake shop -n staging"},
	)
	o.RunE = func(command *cobra.Command, args []string) error {
		return o.run(args[0], "Healthy", func(r *release.Release) (*release.Result, error) { return r.Wake(command.Context()) })
	}
	return o.Command
}

func (a *app) test() *cobra.Command {
	o := a.operation(
		&cobra.Command{
			Use:     "test NAME",
			Short:   "Run a release's test hooks",
			Args:    arguments("NAME"),
			Example: "  landfall test shop\n  landfall test shop --filter '!name=shop-load-test'",
		},
	)
	filters := o.Flags().StringSlice("filter", nil, "Run only `name=HOOK`, or all but !name=HOOK")
	o.RunE = func(command *cobra.Command, args []string) error {
		only := false
		for _, filter := range *filters {
			if only = only || filter != "" && filter[0] != '!'; !strings.HasPrefix(strings.TrimPrefix(filter, "!"), "name=") {
				return release.Invalid(fmt.Errorf("--filter %s: write name=HOOK or !name=HOOK", filter))
			}
		}
		chosen := func(name string) bool {
			return !slices.Contains(*filters, "!name="+name) && (!only || slices.Contains(*filters, "name="+name))
		}
		return o.run(args[0], "Passed", func(r *release.Release) (*release.Result, error) { return r.Test(command.Context(), chosen) })
	}
	return o.Command
}
