// Package store keeps releases as Helm does, one Secret for each revision, and locks them.
package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/object"
)

// Record is one revision, in the JSON of a Helm release.
type Record struct {
	Name string           `json:"name"`
	Info helmrelease.Info `json:"info"`
	Content
	Hooks       []*helmrelease.Hook `json:"hooks,omitempty"`
	Version     int                 `json:"version"`
	Namespace   string              `json:"namespace"`
	ApplyMethod string              `json:"apply_method,omitempty"`

	Remarks `json:"-"`
}

// Content is the large part of a record, which never changes.
type Content struct {
	Chart    jsontext.Value `json:"chart"`
	Config   map[string]any `json:"config,omitempty"`
	Manifest string         `json:"manifest,omitempty"`
	// packed is its compressed form, once that is known.
	packed []byte
}

// Remarks are what Landfall knows of a revision beyond Helm's format. They are kept in an annotation.
type Remarks struct {
	// Source is the commit, digest or version of the source.
	Source string `json:"source,omitempty"`
	// Controller is the namespace and name of the Release that made the revision.
	Controller string `json:"controller,omitempty"`
	// Untouched marks a failed revision that wrote none of its objects.
	Untouched bool `json:"untouched,omitempty"`
	// Leftovers are in no manifest any more, and were kept or could not be deleted.
	Leftovers []object.Key `json:"leftovers,omitempty"`
}

// NewContent returns the content of a new revision.
func NewContent(loaded *chart.Chart, config map[string]any, text string) (Content, error) {
	encoded, err := json.Marshal(loaded)
	return Content{Chart: encoded, Config: config, Manifest: text}, err
}

// LoadChart decodes the revision's chart.
func (c Content) LoadChart() (*chart.Chart, error) {
	loaded := &chart.Chart{}
	return loaded, json.Unmarshal(c.Chart, loaded)
}

// Metadata returns the name and versions of the revision's chart.
func (c Content) Metadata() (metadata chart.Metadata) {
	if decoder := jsontext.NewDecoder(bytes.NewBuffer(c.Chart), lenient); seek(decoder, "metadata") == nil {
		_ = decodeNext(decoder, &metadata) // a record without it is still a record
	}
	return metadata
}

var lenient = fastjson.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// pack returns the record as three gzip members, which read as one stream. Only the small outer two change with its status.
func (r *Record) pack() (head, content, tail []byte, err error) {
	if r.packed == nil {
		text, err := fastjson.Marshal(r.Content, lenient, fastjson.Deterministic(true))
		if err != nil {
			return nil, nil, nil, err
		}
		text = text[1 : len(text)-1]
		if r.packed = compress(text, gzip.BestSpeed); len(r.packed) > maxPayload-headroom {
			r.packed = compress(text, gzip.BestCompression)
		}
	}
	if head, err = json.Marshal(map[string]any{"info": &r.Info}); err != nil {
		return nil, nil, nil, err
	}
	tail, err = json.Marshal(map[string]any{"name": r.Name, "hooks": r.Hooks, "version": r.Version, "namespace": r.Namespace, "apply_method": r.ApplyMethod})
	if err != nil {
		return nil, nil, nil, err
	}
	head[len(head)-1], tail[0] = ',', ','
	return compress(head, gzip.BestSpeed), r.packed, compress(tail, gzip.BestSpeed), nil
}

// compressors are kept by level, because each takes a megabyte to make.
var compressors [gzip.BestCompression + 1]sync.Pool

func compress(text []byte, level int) []byte {
	var packed bytes.Buffer
	writer, kept := compressors[level].Get().(*gzip.Writer)
	if !kept {
		writer, _ = gzip.NewWriterLevel(nil, level) // the levels are constants, and a buffer takes all
	}
	defer compressors[level].Put(writer)
	writer.Reset(&packed)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packed.Bytes()
}

func decoderOf(packed []byte) (*jsontext.Decoder, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return jsontext.NewDecoder(io.LimitReader(unzipped, manifest.MaxSize), lenient), nil
}

func unpack(packed []byte) (*Record, error) {
	decoder, err := decoderOf(packed)
	if err != nil {
		return nil, err
	}
	record := &Record{}
	return record, fastjson.UnmarshalDecode(decoder, record)
}

// Summary is the start of a record, which is quick to read.
type Summary struct {
	Info  helmrelease.Info
	Chart chart.Metadata
}

func summarise(packed []byte) (summary Summary, err error) {
	decoder, err := decoderOf(packed)
	if err == nil {
		err = seek(decoder, "info")
	}
	if err == nil {
		err = decodeNext(decoder, &summary.Info)
	}
	if err == nil && skipTo(decoder, "chart") == nil && seek(decoder, "metadata") == nil {
		err = decodeNext(decoder, &summary.Chart)
	}
	return summary, err
}

// seek enters an object and stops before the value of one field.
func seek(decoder *jsontext.Decoder, name string) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return fmt.Errorf("no object holds %q", name)
	}
	return skipTo(decoder, name)
}

func skipTo(decoder *jsontext.Decoder, name string) error {
	for decoder.PeekKind() == '"' {
		if token, err := decoder.ReadToken(); err != nil || token.String() == name {
			return err
		} else if err := decoder.SkipValue(); err != nil {
			return err
		}
	}
	return fmt.Errorf("no field %q", name)
}

func decodeNext(decoder *jsontext.Decoder, into any) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	return json.Unmarshal(slices.Clone(value), into)
}
