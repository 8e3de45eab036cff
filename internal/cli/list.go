package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/store"
)

func (a *app) list() *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List releases, Helm's included", Args: arguments(), Example: "  landfall list -A"}
	everywhere := command.Flags().BoolP("all-namespaces", "A", false, "List the releases of all namespaces")
	short := command.Flags().BoolP("short", "q", false, "Print only the names")
	a.formatFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		client, namespace, err := a.connect()
		if err != nil {
			return err
		} else if *everywhere {
			namespace = ""
		}
		entries, err := store.List(command.Context(), client, namespace, "")
		if err != nil {
			return err
		}
		revisions := release.Describe(slices.DeleteFunc(entries, func(e *store.Entry) bool { return e.Status == "uninstalled" }))
		rows := [][]string{{"NAME", "NAMESPACE", "REVISION", "UPDATED", "STATUS", "CHART", "APP VERSION"}}
		for _, r := range revisions {
			rows = append(
				rows,
				[]string{r.Name, r.Namespace, strconv.Itoa(r.Revision), moment(r.Updated), r.Status, cmp.Or(r.Chart, "-"), cmp.Or(r.AppVersion, "-")},
			)
			if *short && !a.output.json {
				a.printer().Line("%s", r.Name)
			}
		}
		if *short && !a.output.json {
			return nil
		}
		return a.table(revisions, rows)
	}
	return command
}

func (a *app) history() *cobra.Command {
	command := &cobra.Command{
		Use: "history NAME", Short: "List a release's revisions, each with its verdict and cause", Args: arguments("NAME"),
		ValidArgsFunction: a.completeRelease, Example: "  landfall history shop",
	}
	a.formatFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, namespace, err := a.connect()
		if err := cmp.Or(release.ValidateName(args[0]), err); err != nil {
			return err
		}
		entries, err := store.List(command.Context(), client, namespace, args[0])
		if err != nil {
			return err
		} else if len(entries) == 0 {
			return release.Invalid(fmt.Errorf("release %s not found in namespace %s", args[0], namespace))
		}
		revisions, rows := release.Describe(entries), [][]string{{"REVISION", "UPDATED", "STATUS", "VERDICT", "CHART", "DESCRIPTION"}}
		for _, r := range revisions {
			rows = append(rows, []string{strconv.Itoa(r.Revision), moment(r.Updated), r.Status, r.Verdict, cmp.Or(r.Chart, "-"), r.Description})
		}
		return a.table(revisions, rows)
	}
	return command
}

func moment(at time.Time) string { return at.Local().Format(time.DateTime) }

func (a *app) table(revisions []release.Revision, rows [][]string) error {
	if a.output.json {
		return report.JSON(a.Out, revisions)
	}
	a.printer().Table(rows)
	return nil
}
