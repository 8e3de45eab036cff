package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/watch"
)

// status is one run of that command.
type status struct {
	*app
	targeting
	judging
	follow, unfold bool
}

func (a *app) status() *cobra.Command {
	s := &status{app: a}
	command := &cobra.Command{
		Use: "status [NAME | TYPE | TYPE/NAME...]", Short: "Show live health with causes, for anything, whoever deployed it",
		Long: "Show live health with causes, the worst first: of a release, of some objects, or with no argument of the namespace.",
		Example: "  landfall status shop\n" +
			"  landfall status deploy/cart certificate/shop-tls\n" +
			"  landfall status -l app=shop --watch\n" +
			"  landfall status -A",
		ValidArgsFunction: a.completeRelease,
		RunE:              func(command *cobra.Command, args []string) error { return s.run(command.Context(), args) },
	}
	s.targeting.flags(command)
	s.ruleFlag(command)
	a.outputFlags(command)
	command.Flags().BoolVarP(&s.follow, "watch", "w", false, "Go on showing changes; with -o json, one line for each")
	command.Flags().BoolVar(&s.unfold, "all", false, "List the healthy objects too, down to the pods")
	return command
}

// subject is what status shows.
type subject struct {
	view    *watch.View
	present func([]diagnose.Report) []diagnose.Report
	title   string
	result  release.Result
}

func (s *status) run(ctx context.Context, args []string) error {
	rules, err := s.rules()
	if err != nil {
		return err
	}
	client, namespace, err := s.connect()
	if err != nil {
		return err
	}
	go func() { _, _ = client.API(ctx) }() // whoever needs it reports the error
	r := &release.Release{Namespace: namespace, Client: client, Watcher: watch.On(client, watch.Options{Once: !s.follow})}
	r.Viewing.Rules, r.Viewing.Deep = rules, s.unfold
	for again := true; again && err == nil; again = s.follow && ctx.Err() == nil {
		err = s.show(ctx, r, slices.Clone(args))
	}
	if s.follow && ctx.Err() != nil {
		s.code = exitHealthy
		return nil
	}
	return err
}

// open ends ctx when a release that is followed gets a new revision.
func (s *status) open(ctx context.Context, end func(), r *release.Release, args []string) (*subject, error) {
	var noRelease error
	if len(args) == 1 && release.ValidateName(args[0]) == nil && s.selector == "" && !s.everywhere {
		r.Name = args[0]
		history, err := store.LoadAhead(ctx, r.Client, r.Namespace, r.Name)
		if err == nil && history.Current() != nil {
			return s.openRelease(ctx, end, r, history)
		}
		noRelease = cmp.Or(err, release.Invalid(fmt.Errorf("there is no release %s in namespace %s, and no resource type of that name", r.Name, r.Namespace)))
	}
	request, err := s.request(ctx, r.Client, r.Namespace, args)
	if err != nil {
		return nil, cmp.Or(noRelease, err)
	}
	request.Options = r.Viewing.Options
	view, err := r.Watcher.Watch(ctx, request)
	title := "namespace " + r.Namespace
	if s.everywhere {
		title = "all namespaces"
	}
	return &subject{view: view, present: slices.Clone[[]diagnose.Report], title: title}, err
}

func (s *status) openRelease(ctx context.Context, end func(), r *release.Release, history *store.History) (*subject, error) {
	live, err := r.Follow(ctx, history)
	if err != nil {
		return nil, err
	} else if s.follow {
		go func() { history.AwaitRevision(ctx); end() }()
	}
	title := fmt.Sprintf("%s: revision %d, %s", r.Name, live.Revision, history.Current().Status)
	if last := history.Last(); last.Version != live.Revision {
		title += fmt.Sprintf("; revision %d %s before it changed anything", last.Version, last.Status)
	}
	if live.Hibernated(ctx) {
		title += ", hibernated"
	}
	heading := release.Result{Name: r.Name, Namespace: r.Namespace, Revision: live.Revision}
	return &subject{view: live.View, present: live.Present, title: title, result: heading}, nil
}

func (s *status) show(ctx context.Context, r *release.Release, args []string) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	subject, err := s.open(ctx, end, r, args)
	if err != nil {
		return err
	}
	reports, err := subject.view.Sync(ctx)
	if ctx.Err() != nil && s.follow {
		return nil
	} else if err := cmp.Or(err, subject.view.Blind()); err != nil {
		return err
	} else if s.follow {
		return s.keepShowing(ctx, subject)
	}
	result := subject.judge(reports)
	s.showOnce(subject.title, result)
	if err := s.deliver(result, summary(result)); err != nil {
		return err
	} else if slices.ContainsFunc(reports, func(r diagnose.Report) bool {
		return r.Reason == watch.ReasonAccessDenied || r.Reason == watch.ReasonReadFailed
	}) && s.code == exitUndecided {
		s.code = exitUnreachable
	}
	return nil
}

func (s *subject) judge(reports []diagnose.Report) *release.Result {
	result := release.Judged("", s.present(reports))
	result.Name, result.Namespace, result.Revision, result.Warnings = s.result.Name, s.result.Namespace, s.result.Revision, s.view.Notes()
	diagnose.SortWorstFirst(result.Objects)
	return result
}

func (s *status) showOnce(title string, result *release.Result) {
	if printer := s.printer(); !s.output.json {
		printer.Line("%s", title)
		printer.Tree(result.Objects, s.unfold)
		for _, warning := range result.Warnings {
			printer.Warning(warning)
		}
		printer.Line("%s", summary(result))
	}
}

func summary(result *release.Result) string {
	counts := map[health.Status]int{}
	for i := range result.Objects {
		counts[result.Objects[i].Status]++
	}
	var parts []string
	worstFirst := func(a, b health.Status) int { return b.Severity() - a.Severity() }
	for _, status := range slices.SortedFunc(maps.Keys(counts), worstFirst) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], strings.ToLower(string(status))))
	}
	if len(parts) == 0 {
		return "Nothing found."
	}
	return fmt.Sprintf("%s: %s.", result.Status, strings.Join(parts, ", "))
}

func (s *status) keepShowing(ctx context.Context, subject *subject) error {
	progress := s.printer().Progress()
	defer progress.Close()
	progress.Endless, progress.Unfold = true, s.unfold
	if !s.output.json {
		progress.Stage(subject.title)
	}
	for shown := (&release.Result{}); ; {
		began, result := time.Now(), subject.judge(subject.view.Reports())
		if !s.output.json {
			for _, warning := range result.Warnings[len(shown.Warnings):] {
				progress.Warn(warning)
			}
			progress.Reports(result.Objects)
		} else if !reflect.DeepEqual(result, shown) {
			if err := json.NewEncoder(s.Out).Encode(result); err != nil {
				return err
			}
		}
		shown, s.output.delivered = result, true
		kube.Sleep(ctx, min(5*time.Since(began), 400*time.Millisecond))
		select {
		case <-subject.view.Changed():
		case <-ctx.Done():
			return nil
		}
	}
}
