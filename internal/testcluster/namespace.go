package testcluster

import (
	"context"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

// Restricted makes a user of the shared cluster; see [Cluster.Restricted].
func Restricted(t testing.TB, namespace string, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	return shared().Restricted(t, namespace, rules...)
}

// Namespace makes a fresh namespace that accepts pods at once, and deletes it after the test.
func (c Cluster) Namespace(t testing.TB) string {
	t.Helper()
	core := c.client(t).CoreV1()
	namespace, err := core.Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}, metav1.CreateOptions{})
	must(t, "create namespace", err)
	t.Cleanup(func() {
		err := core.Namespaces().Delete(context.Background(), namespace.Name, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			t.Errorf("delete namespace %s: %v", namespace.Name, err)
		}
	})
	// Racing the controller that makes this account is quicker than waiting for it.
	_, err = core.ServiceAccounts(namespace.Name).Create(t.Context(),
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		must(t, "create default service account", err)
	}
	return namespace.Name
}

// Restricted returns the configuration of a new user who has only the given rights, and only in
// namespace. It works by impersonation, so the user's requests are in the audit log.
func (c Cluster) Restricted(t testing.TB, namespace string, rules ...rbacv1.PolicyRule) *rest.Config {
	t.Helper()
	rbac := c.client(t).RbacV1()
	role, err := rbac.Roles(namespace).Create(t.Context(),
		&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{GenerateName: "restricted-"}, Rules: rules}, metav1.CreateOptions{})
	must(t, "create role", err)
	user := role.Name
	_, err = rbac.RoleBindings(namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: user},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}, metav1.CreateOptions{})
	must(t, "create role binding", err)
	if len(rules) > 0 {
		c.awaitRight(t, user, namespace, rules[0])
	}
	config := c.Config(t)
	config.Impersonate.UserName = user
	return config
}

// awaitRight waits for the authorizer, which learns of roles through a cache.
func (c Cluster) awaitRight(t testing.TB, user, namespace string, rule rbacv1.PolicyRule) {
	t.Helper()
	access := &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0]}
	access.Resource, access.Subresource, _ = strings.Cut(rule.Resources[0], "/")
	if len(rule.ResourceNames) > 0 {
		access.Name = rule.ResourceNames[0]
	}
	review := &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: access},
	}
	reviews := c.client(t).AuthorizationV1().SubjectAccessReviews()
	eventually(t, "wait for the role to take effect", func(ctx context.Context) (bool, error) {
		answer, err := reviews.Create(ctx, review, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	})
}

func eventually(t testing.TB, action string, done wait.ConditionWithContextFunc) {
	t.Helper()
	must(t, action, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 30*time.Second, true, done))
}
