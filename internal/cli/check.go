package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func (a *app) check() *cobra.Command {
	var j judging
	command := &cobra.Command{
		Use: "check -f FILE", Short: "Judge saved objects, with no cluster", Args: arguments(),
		Long: "Judge saved objects, with no cluster. Causes are found where the pods, Events and logs are in the input too.",
		Example: "  kubectl get deploy,rs,pods,events -o yaml | landfall check -f -\n" +
			"  kubectl cluster-info dump -A --output-directory dump && landfall check -f dump",
	}
	files := command.Flags().StringArrayP("filename", "f", nil, "A `file` or folder of objects, or - for standard input")
	_ = command.MarkFlagRequired("filename") // the flag exists
	unfold := command.Flags().Bool("all", false, "List the healthy objects too, down to the pods")
	generalOnly := command.Flags().Bool("no-builtin-rules", false, "Leave out the built-in rules for custom resources")
	j.ruleFlag(command)
	a.outputFlags(command)
	command.RunE = func(*cobra.Command, []string) error {
		rules, err := j.rules()
		if err != nil {
			return err
		} else if *generalOnly {
			rules = rules.WithoutBuiltIn()
		}
		objects, err := a.readSaved(*files)
		if err != nil {
			return release.Invalid(err)
		}
		roots, owned := examineSaved(objects, *files, diagnose.Options{Rules: rules, Deep: *unfold})
		result := release.Judged("", roots)
		verdict := summary(result)
		if printer := a.printer(); !a.output.json {
			printer.Tree(roots, *unfold)
			printer.Line("%s", verdict)
		} else {
			// Programs get every object, though one that has an owner counts only through it.
			result.Objects = append(result.Objects, owned()...)
		}
		return a.deliver(result, verdict)
	}
	return command
}

func (a *app) readSaved(files []string) (objects []*unstructured.Unstructured, err error) {
	for _, name := range files {
		documents, err := manifest.Reader{Lenient: true}.Read(name, a.In)
		if err != nil {
			return nil, err
		}
		for _, doc := range documents {
			objects = append(objects, doc.Object)
		}
	}
	if len(objects) == 0 {
		return nil, errors.New("the input has no objects")
	}
	return objects, nil
}

func examineSaved(objects []*unstructured.Unstructured, folders []string, options diagnose.Options) (roots []diagnose.Report, owned func() []diagnose.Report) {
	snapshot, now, secrets := diagnose.NewSnapshot(objects), time.Now(), &mask.Set{}
	secrets.Learn(objects...)
	snapshot.Logs = func(run diagnose.Run) []string { return dumpedLog(folders, run) }
	examine := func(wantOwned bool) []diagnose.Report {
		chosen := slices.DeleteFunc(slices.Clone(objects), func(obj *unstructured.Unstructured) bool {
			return obj.GetKind() == "Event" && object.BuiltInGroup(obj.GroupVersionKind().Group) || snapshot.HoldsOwnerOf(obj) != wantOwned
		})
		reports, _ := parallel.Map(chosen, func(obj *unstructured.Unstructured) (diagnose.Report, error) {
			return options.Of(obj, snapshot, now), nil
		})
		return secrets.Reports(reports)
	}
	return examine(false), func() []diagnose.Report { return examine(true) }
}

// dumpedLog finds a container's output as kubectl cluster-info dump saves it.
func dumpedLog(folders []string, run diagnose.Run) []string {
	for _, folder := range folders {
		root, err := os.OpenRoot(folder)
		if err != nil {
			continue
		}
		text, _ := root.ReadFile(filepath.Join(run.Pod.Namespace, run.Pod.Name, "logs.txt")) // most inputs have no logs
		_ = root.Close()
		subject := " logs for container " + run.Container + " of pod " + run.Pod.Namespace + "/" + run.Pod.Name + " ===="
		if _, rest, found := strings.Cut(string(text), "==== START"+subject); found {
			log, _, _ := strings.Cut(rest, "==== END"+subject)
			return watch.Tail(log)
		}
	}
	return nil
}
