package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/store"
)

// offer returns the names that some objects give. Whatever goes wrong, there are just none.
func (a *app) offer(
	command *cobra.Command,
	selection kube.Selection,
	nameOf func(*unstructured.Unstructured) string,
	prefix string,
) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), 3*time.Second)
	defer cancel()
	if client, namespace, err := a.connect(); err == nil {
		selection.Namespace, selection.MetadataOnly = namespace, true
		objs, _, _ := client.List(ctx, selection, true)
		for _, obj := range objs {
			if name := nameOf(obj); strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

func label(name string) func(*unstructured.Unstructured) string {
	return func(obj *unstructured.Unstructured) string { return obj.GetLabels()[name] }
}

// completeRelease offers the names of releases for the first argument, and after that files, or the revisions to roll back to.
func (a *app) completeRelease(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0:
		return a.offer(command, kube.Selection{Resource: store.Secrets, Labels: store.Recent}, label("name"), prefix)
	case command.Name() == "rollback":
		good := kube.Selection{Resource: store.Secrets, Labels: "owner=helm,status in (deployed,superseded),name=" + args[0]}
		return a.offer(command, good, label("version"), prefix)
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func (a *app) completeClusterFlags(root *cobra.Command) {
	// These fail only for a flag that does not exist.
	_ = root.RegisterFlagCompletionFunc("namespace", func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		namespaces := kube.Core("Namespace")
		namespaces.Namespaced = false
		return a.offer(command, kube.Selection{Resource: namespaces}, (*unstructured.Unstructured).GetName, prefix)
	})
	_ = root.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := a.cluster.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
}
