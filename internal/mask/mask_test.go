package mask_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/mask"
)

func knowing(value string) *mask.Set {
	set := &mask.Set{}
	set.Learn(&unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"a": value}}})
	return set
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestAPasswordIsHiddenInEveryFormThatProgramsPrint(t *testing.T) {
	const password = "planted/MARKER 4711"
	const word = "planted-MARKER-4711"
	long := strings.Repeat("0123456789abcdefghijklmnopqrstuvwxyzMARKER", 200)
	for _, c := range []struct{ value, printed, part string }{
		{password, "?p=" + url.QueryEscape(password), "MARKER"},
		{password + "\n", encoded(password + "\n"), encoded(password)[4:16]},
		{password, "Basic " + encoded("u:"+password), encoded("u:" + password)[8:20]},
		{password, "Basic " + encoded("ann:"+password), encoded("ann:" + password)[8:20]},
		{"postgres://app:" + url.PathEscape(password) + "@db/shop", "login failed with " + password, "MARKER"},
		{"host=db password=" + word + " port=5432", "login failed with " + word, "MARKER"},
		{`{"auths":{"r.example":{"auth":"` + encoded("u:"+word) + `"}}}`, "denied for " + word, "MARKER"},
		{long, "token " + long[:992] + "…", "MARKER"},
	} {
		if got := knowing(c.value).Text(c.printed); strings.Contains(got, c.part) || !strings.Contains(got, mask.Hidden) {
			t.Errorf("knowing %.60q, %.60q became %.200q", c.value, c.printed, got)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	const text = "dial tcp db.example:5432: connection refused, retry=true, enabled for app.kubernetes.io/name"
	for _, value := range []string{"postgres://app:s3cr3t-pw@db.example:5432/shop?retry=true", "auth: enabled\nkey: app.kubernetes.io/name\npassword:\n  connection: a"} {
		if got := knowing(value).Text(text); got != text {
			t.Errorf("got %q", got)
		}
	}
}
