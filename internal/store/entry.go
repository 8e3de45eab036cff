package store

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

// SecretType is the type of a record, and of the locks and parts that go with one.
const SecretType = "helm.sh/release.v1"

const (
	remarksAnnotation = "landfall.dev/revision"
	// layoutAnnotation gives the lengths of the outer gzip members, and the number of parts.
	layoutAnnotation = "landfall.dev/layout"
	// maxPayload is what fits in a Secret's 1 MiB once Helm's own base64 is added.
	maxPayload = 1 << 20 / 4 * 3
	headroom   = 32 << 10
	// firstPart leaves room for the outer members in a record that has parts.
	firstPart = 256 << 10
)

// Secrets is the resource that records are.
var Secrets = kube.Core("Secret")

// ErrIncomplete is the error for a record whose writer was stopped between its parts.
var ErrIncomplete = errors.New("a part of it is missing")

// Entry is one revision as it is listed.
type Entry struct {
	Name, Namespace string
	Version         int
	Status          common.Status
	Remarks
	secret *unstructured.Unstructured
	record *Record
}

// NewEntry reads the metadata of a record's Secret.
func NewEntry(secret *unstructured.Unstructured) *Entry {
	labels := field.Of(secret).At("metadata", "labels")
	entry := &Entry{
		Name: labels.At("name").Text(), Namespace: secret.GetNamespace(), Version: int(labels.At("version").Int()),
		Status: common.Status(labels.At("status").Text()), secret: secret,
	}
	_ = json.Unmarshal([]byte(entry.annotation(remarksAnnotation)), &entry.Remarks) // Helm writes none
	return entry
}

func (e *Entry) annotation(name string) string {
	return field.Of(e.secret).At("metadata", "annotations", name).Text()
}

func (e *Entry) label(name string) string {
	return field.Of(e.secret).At("metadata", "labels", name).Text()
}

// Good reports whether the revision was rolled out in full.
func (e *Entry) Good() bool {
	return e.Status == common.StatusDeployed || e.Status == common.StatusSuperseded
}

// Created returns when the revision began.
func (e *Entry) Created() time.Time { return e.secret.GetCreationTimestamp().Time }

// Stamp changes whenever the stored record does.
func (e *Entry) Stamp() string {
	return string(e.secret.GetUID()) + "/" + e.secret.GetResourceVersion()
}

func (e *Entry) layout() (head, tail, parts int) {
	_, _ = fmt.Sscan(e.annotation(layoutAnnotation), &head, &tail, &parts) // Helm writes none
	return head, tail, parts
}

// InParts reports whether the record is too large for one Secret, so that Helm cannot read it.
func (e *Entry) InParts() bool {
	_, _, parts := e.layout()
	return parts > 0
}

func payload(secret *unstructured.Unstructured, key string) ([]byte, error) {
	outer, err := base64.StdEncoding.DecodeString(field.Of(secret).At("data", key).Text())
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.AppendDecode(nil, outer)
}

func wrap(data []byte) string {
	return base64.StdEncoding.EncodeToString(base64.StdEncoding.AppendEncode(nil, data))
}

// Summary reads the start of the record. The entry must have been listed with its data.
func (e *Entry) Summary() (Summary, error) {
	packed, err := payload(e.secret, "release")
	if err != nil {
		return Summary{}, err
	}
	return summarise(packed)
}

// Open returns the whole record.
func (e *Entry) Open(ctx context.Context, client *kube.Client) (*Record, error) {
	if e.record == nil {
		record, err := e.read(ctx, client)
		if err != nil {
			return nil, fmt.Errorf("read revision %d of release %s: %w", e.Version, e.Name, err)
		}
		e.record, record.Remarks = record, e.Remarks
	}
	return e.record, nil
}

func (e *Entry) read(ctx context.Context, client *kube.Client) (*Record, error) {
	if !field.Of(e.secret).At("data").Exists() {
		secret, err := client.Object(ctx, kube.Request{Path: Secrets.Path(e.Namespace, e.secret.GetName())})
		if err != nil {
			return nil, err
		}
		// The entry stays as it was listed, so that a write based on it fails if the record has moved on.
		e = NewEntry(secret)
	}
	packed, err := payload(e.secret, "release")
	head, tail, parts := e.layout()
	for i := 0; i < parts && err == nil; i++ {
		var part *unstructured.Unstructured
		if part, err = client.Get(ctx, Secrets, e.Namespace, e.partName(i)); err == nil && part == nil {
			err = ErrIncomplete
		}
		more, _ := payload(part, "part") // gzip has a checksum
		packed = append(packed, more...)
	}
	if err != nil {
		return nil, err
	}
	end, _ := payload(e.secret, "tail")
	packed = append(packed, end...)
	record, err := unpack(packed)
	if err == nil && head > 0 && tail > 0 && head+tail < len(packed) && packed[head] == packed[0] {
		record.packed = packed[head : len(packed)-tail]
	}
	return record, err
}

// partName holds the UID, so that no part of an earlier record of that number is taken for this one's.
func (e *Entry) partName(i int) string {
	return fmt.Sprintf("%s.%.8s.%d", e.secret.GetName(), e.secret.GetUID(), i+1)
}

// stored is a record as it goes into Secrets.
type stored struct {
	data, labels, annotations map[string]string
	parts                     [][]byte
}

// store lays a record out. Labels that the user gave to a revision are kept. A record that has parts keeps them.
func (r *Record) store(labels map[string]string, now time.Time, existing *Entry) (stored, error) {
	head, content, tail, err := r.pack()
	if err != nil {
		return stored{}, fmt.Errorf("encode the release record: %w", err)
	}
	s := stored{data: map[string]string{"release": wrap(slices.Concat(head, content, tail))}, labels: map[string]string{}}
	if existing == nil && len(head)+len(content)+len(tail) > maxPayload-headroom || existing != nil && existing.InParts() {
		first := min(firstPart, len(content)-1)
		s.data = map[string]string{"release": wrap(slices.Concat(head, content[:first])), "tail": wrap(tail)}
		s.parts = slices.Collect(slices.Chunk(content[first:], maxPayload-headroom))
	}
	maps.Copy(s.labels, labels)
	maps.Copy(s.labels, map[string]string{"name": r.Name, "owner": "helm", "status": r.Info.Status.String(), "version": strconv.Itoa(r.Version)})
	if existing == nil {
		s.labels["createdAt"] = strconv.FormatInt(now.Unix(), 10)
	}
	s.labels["modifiedAt"] = strconv.FormatInt(now.Unix(), 10)
	remarks, err := json.Marshal(r.Remarks)
	s.annotations = map[string]string{remarksAnnotation: string(remarks), layoutAnnotation: fmt.Sprint(len(head), len(tail), len(s.parts))}
	return s, err
}

// Judged reports whether Landfall made the revision. Helm need not have waited for health.
func (e *Entry) Judged() bool { return e.annotation(holderAnnotation) != "" }
