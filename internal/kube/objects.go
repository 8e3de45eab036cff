package kube

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"landfall.dev/landfall/internal/field"
)

const pageSize = "2000"

// Selection is a set of objects of one resource.
type Selection struct {
	Resource Resource
	// Namespace is empty for all of them.
	Namespace      string
	Labels, Fields string
	MetadataOnly   bool
}

func (s Selection) request(query url.Values, wrapper string) Request {
	request := Request{Path: s.Resource.Path(s.Namespace, ""), Query: query}
	for name, selector := range map[string]string{"labelSelector": s.Labels, "fieldSelector": s.Fields} {
		if selector != "" {
			query.Set(name, selector)
		}
	}
	if s.MetadataOnly {
		request.Accept = "application/json;as=" + wrapper + ";g=meta.k8s.io;v=v1,application/json"
	}
	return request
}

// typed fills in what the server leaves out of a list's items.
func (s Selection) typed(item field.Value) *unstructured.Unstructured {
	fields := item.Map()
	if fields == nil {
		fields = map[string]any{}
	}
	fields["apiVersion"], fields["kind"] = s.Resource.APIVersion(), s.Resource.Kind
	return &unstructured.Unstructured{Object: fields}
}

// Get returns an object, or nil if it does not exist.
func (c *Client) Get(ctx context.Context, resource Resource, namespace, name string) (*unstructured.Unstructured, error) {
	obj, err := c.Object(ctx, Request{Path: resource.Path(namespace, name)})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return obj, err
}

// Object sends a request whose answer is one object.
func (c *Client) Object(ctx context.Context, request Request) (*unstructured.Unstructured, error) {
	body, err := c.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	return Decode(body)
}

// List returns the selected objects and the version to watch from. Once turns off retries.
func (c *Client) List(ctx context.Context, selection Selection, once bool) (objs []*unstructured.Unstructured, version string, err error) {
	for query := (url.Values{"limit": {pageSize}}); ; {
		var page field.Value
		request := selection.request(query, "PartialObjectMetadataList")
		request.Once = once
		err := c.Read(ctx, request, func(body io.Reader) error {
			value, err := newDecoder(body).value("")
			page = field.From(value)
			return err
		})
		if apierrors.IsResourceExpired(err) && query.Has("continue") {
			objs, query = nil, url.Values{}
			continue
		} else if err != nil {
			return nil, "", err
		}
		for _, item := range page.At("items").List() {
			objs = append(objs, selection.typed(item))
		}
		next := page.At("metadata", "continue").Text()
		if next == "" {
			return objs, page.At("metadata", "resourceVersion").Text(), nil
		}
		query.Set("continue", next)
	}
}

// The types of a watch's events. Opened is ours: it comes first, with no object.
const (
	Opened   = "OPENED"
	Deleted  = "DELETED"
	Bookmark = "BOOKMARK"
)

// Watch hands over each change since version, until the server or ctx ends the watch.
func (c *Client) Watch(ctx context.Context, selection Selection, version string, handle func(change string, obj *unstructured.Unstructured)) error {
	seconds := 600 + rand.N(600)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds+15)*time.Second)
	defer cancel()
	query := url.Values{"watch": {"true"}, "resourceVersion": {version}, "allowWatchBookmarks": {"true"}, "timeoutSeconds": {strconv.Itoa(seconds)}}
	return c.Stream(ctx, selection.request(query, "PartialObjectMetadata"), func(body io.Reader) error {
		handle(Opened, nil)
		for decoder := newDecoder(body); ; {
			value, err := decoder.value("")
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			event := field.From(value)
			if event.At("type").Text() == "ERROR" {
				failure := &apierrors.StatusError{}
				_ = runtime.DefaultUnstructuredConverter.FromUnstructured(event.At("object").Map(), &failure.ErrStatus) // an odd one is still an error
				return failure
			}
			handle(event.At("type").Text(), selection.typed(event.At("object")))
		}
	})
}

// MetadataOnly is the Accept header that asks for no more of an object than its metadata.
const MetadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
