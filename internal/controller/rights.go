package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	authorization "k8s.io/api/authorization/v1"
	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"landfall.dev/landfall/internal/kube"
)

const (
	// noNamespace cannot exist, so a review in it shows only what holds cluster-wide.
	noNamespace = "landfall.cluster"
	// authorizerLag is how long the API server gets to learn of a change to a role.
	authorizerLag = 250 * time.Millisecond
)

// rights knows what service accounts may read, so that the controller's own watches can serve them all.
type rights struct {
	ctx     context.Context
	client  *kube.Client
	changed func(account string)

	mutex  sync.Mutex
	users  map[string]int
	grants map[grantee]*grant
	// doubted holds the namespaces in which a role has changed, or "" for all.
	doubted map[string]bool
}

type grantee struct{ account, namespace string }

type grant struct {
	mutex sync.Mutex
	known bool
	rules []authorization.ResourceRule
}

func newRights(ctx context.Context, client *kube.Client, changed func(string)) *rights {
	return &rights{ctx: ctx, client: client, changed: changed, users: map[string]int{}, grants: map[grantee]*grant{}}
}

func accountOf(namespace, name string) string {
	return "system:serviceaccount:" + namespace + ":" + cmp.Or(name, "default")
}

func (r *rights) use(account string, change int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.users[account] += change; r.users[account] <= 0 {
		delete(r.users, account)
		maps.DeleteFunc(r.grants, func(g grantee, _ *grant) bool { return g.account == account })
	}
}

func (r *rights) watch(m manager.Manager) (err error) {
	for _, kind := range []string{"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"} {
		err = errors.Join(err, onChange(r.ctx, m, metadataOf(rbac.SchemeGroupVersion.WithKind(kind)), func(changed client.Object) {
			r.doubt(changed.GetNamespace(), authorizerLag)
		}))
	}
	return err
}

func (r *rights) doubt(namespace string, delay time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.doubted == nil {
		r.doubted = map[string]bool{}
		time.AfterFunc(delay, r.reviewDoubted)
	}
	r.doubted[namespace] = true
}

func (r *rights) reviewDoubted() {
	r.mutex.Lock()
	doubted, grants := r.doubted, maps.Clone(r.grants)
	r.doubted = nil
	r.mutex.Unlock()
	maps.DeleteFunc(grants, func(g grantee, _ *grant) bool { return !doubted[""] && !doubted[g.namespace] })
	if len(grants) == 0 || !kube.Sleep(r.ctx, authorizerLag) {
		return
	}
	kube.Each(slices.Collect(maps.Keys(grants)), func(_ int, who grantee) {
		g := grants[who]
		g.mutex.Lock()
		before := digest(g.rules)
		r.review(who, g)
		differs := digest(g.rules) != before
		if g.mutex.Unlock(); differs {
			r.changed(who.account)
		}
	})
}

// review leaves the rules as they are if the server does not answer, and has it asked again.
func (r *rights) review(who grantee, g *grant) {
	var review authorization.SelfSubjectRulesReview
	review.Spec.Namespace = cmp.Or(who.namespace, noNamespace)
	question, _ := json.Marshal(review)
	request := kube.Request{Method: http.MethodPost, Path: "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", Body: question}
	answer, err := r.client.As(who.account).Do(r.ctx, request)
	if g.known = true; err != nil || json.Unmarshal(answer, &review) != nil {
		r.doubt(who.namespace, errorPause)
		return
	}
	g.rules = review.Status.ResourceRules
	slices.SortFunc(g.rules, func(a, b authorization.ResourceRule) int { return cmp.Compare(a.String(), b.String()) })
}

func (r *rights) rulesOf(who grantee) []authorization.ResourceRule {
	r.mutex.Lock()
	g := r.grants[who]
	if g == nil {
		if g = (&grant{}); r.users[who.account] > 0 {
			r.grants[who] = g
		}
	}
	r.mutex.Unlock()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.known {
		r.review(who, g)
	}
	return g.rules
}

// mayRead returns the filter for an account's views.
func (r *rights) mayRead(account string) func(schema.GroupResource, string, string) bool {
	allows := func(granted []string, wanted string) bool {
		return slices.Contains(granted, wanted) || slices.Contains(granted, "*")
	}
	return func(resource schema.GroupResource, namespace, name string) bool {
		return slices.ContainsFunc(r.rulesOf(grantee{account, namespace}), func(rule authorization.ResourceRule) bool {
			return allows(rule.APIGroups, resource.Group) && allows(rule.Resources, resource.Resource) &&
				(allows(rule.Verbs, "list") || name != "" && allows(rule.Verbs, "get")) &&
				(len(rule.ResourceNames) == 0 || name != "" && slices.Contains(rule.ResourceNames, name))
		})
	}
}
