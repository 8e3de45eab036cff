package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// targeting holds the flags that choose objects.
type targeting struct {
	selector   string
	everywhere bool
}

func (t *targeting) flags(command *cobra.Command) {
	command.Flags().StringVarP(&t.selector, "selector", "l", "", "Label selector, such as app=shop")
	command.Flags().BoolVarP(&t.everywhere, "all-namespaces", "A", false, "Look in all namespaces")
}

// request reads arguments of the forms TYPE/NAME, TYPE NAME and TYPE,TYPE. With none it asks for everything.
func (t *targeting) request(ctx context.Context, client *kube.Client, namespace string, args []string) (request watch.Request, err error) {
	api, err := client.API(ctx)
	if err != nil {
		return request, err
	}
	query := watch.Query{Namespace: namespace}
	if t.everywhere {
		query.Namespace = ""
	}
	if t.selector != "" {
		if query.Selector, err = labels.Parse(t.selector); err != nil {
			return request, release.Invalid(fmt.Errorf("--selector: %w", err))
		}
	}
	if len(args) > 1 && !strings.Contains(strings.Join(args, ""), "/") {
		for i := range args[1:] {
			args[i+1] = args[0] + "/" + args[i+1]
		}
		args = args[1:]
	}
	for _, arg := range args {
		types, name, named := strings.Cut(arg, "/")
		for text := range strings.SplitSeq(types, ",") {
			resource, found := api.Named(text)
			switch {
			case !found:
				return request, release.Invalid(fmt.Errorf("the cluster has no resource type %q", text))
			case !named:
				query.Kinds = append(query.Kinds, resource.GroupKind())
			case name == "" || strings.Contains(name, "/"):
				return request, release.Invalid(fmt.Errorf("%q is not of the form TYPE/NAME", arg))
			case resource.Namespaced:
				request.Objects = append(request.Objects, object.NewKey(resource.GroupKind(), namespace, name).Stub(resource.Version))
			default:
				request.Objects = append(request.Objects, object.NewKey(resource.GroupKind(), "", name).Stub(resource.Version))
			}
		}
	}
	if len(request.Objects) > 0 && (t.everywhere || t.selector != "") {
		return request, release.Invalid(errors.New("an object cannot be named together with --selector or --all-namespaces"))
	} else if len(request.Objects) == 0 || len(query.Kinds) > 0 {
		request.Queries = []watch.Query{query}
	}
	return request, nil
}
