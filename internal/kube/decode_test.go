package kube_test

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"landfall.dev/landfall/internal/kube"
)

func FuzzDecodeReadsAsKubernetesDoes(f *testing.F) {
	f.Add(`{"a":[1,-0.5,1e3,null,true,"\u00e9\ud800"],"b":{"a":"x","c":"x"},"d":9223372036854775808}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := kube.Decode([]byte(text))
		var want map[string]any
		if json.Unmarshal([]byte(text), &want) == nil && !strings.Contains(text, "fieldsV1") && (err != nil || !reflect.DeepEqual(got.Object, want)) {
			t.Errorf("got %#v and %v, want %#v", got.Object, err, want)
		}
	})
}
