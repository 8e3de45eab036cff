package health

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Rules is a set of health rules. A nil one is empty.
type Rules struct{}

// Of is the package's Of, with these rules before the built-in ones.
func (r *Rules) Of(obj *unstructured.Unstructured, now time.Time) Result { return Of(obj, now) }
