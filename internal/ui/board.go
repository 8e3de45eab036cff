package ui

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/watch"
)

type id struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// tile is all that is known of one release. The board's mutex guards it.
type tile struct {
	id
	// stamp rises with every change.
	stamp int64
	// following stands for the records that stop, if set, ends the following of.
	following string
	stop      func()
	last      release.Revision
	manager   string
	live      *release.Live
	reports   []diagnose.Report
	problem   string
	asleep    bool
	moments   []moment
	// wanted is the Release that asks for it, if any.
	wanted *wanted
}

// wanted is the status of a Release.
type wanted struct {
	phase, cause string
	ready, stuck bool
}

// board is the live state of all releases.
type board struct {
	Options
	// scope is the namespace that is shown, or "" for all.
	scope   string
	watcher *watch.Watcher

	mutex   sync.Mutex
	tiles   map[id]*tile
	clock   int64
	changed chan struct{}
	// outage is why the cluster cannot be read just now.
	outage string
}

func openBoard(ctx context.Context, options Options) (*board, error) {
	b := &board{Options: options, tiles: map[id]*tile{}, changed: make(chan struct{})}
	if _, err := b.Client.API(ctx); err != nil {
		return nil, err
	} else if options.Only {
		b.scope = options.Namespace
	}
	records, version, err := b.Client.List(ctx, b.records(), false)
	if kube.LacksRight(err) && b.scope == "" {
		b.scope = options.Namespace
		records, version, err = b.Client.List(ctx, b.records(), false)
	}
	if err != nil {
		return nil, fmt.Errorf("read release records: %w", err)
	}
	b.watcher = watch.On(b.Client, watch.Options{ClusterWide: b.scope == "", Shared: true, Linger: 5 * time.Second})
	shelf := &shelf{board: b}
	shelf.replace(ctx, records)
	go shelf.follow(ctx, version)
	go b.followWanted(ctx)
	return b, nil
}

func (b *board) release(which id) *release.Release {
	r := &release.Release{Name: which.Name, Namespace: which.Namespace, Client: b.Client, Watcher: b.watcher}
	r.Viewing.Rules = b.Rules
	return r
}

// change edits a tile and tells the pages. A tile that has neither records nor a Release goes.
func (b *board) change(which id, edit func(*tile)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	t := cmp.Or(b.tiles[which], &tile{id: which})
	edit(t)
	if b.tiles[which] = t; t.stop == nil && t.wanted == nil {
		delete(b.tiles, which)
	}
	t.stamp = b.tick()
}

func (b *board) tick() int64 {
	close(b.changed)
	b.clock, b.changed = b.clock+1, make(chan struct{})
	return b.clock
}

func (b *board) setOutage(err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	text := ""
	if err != nil {
		text = err.Error()
	}
	if b.outage != text {
		b.outage = text
		b.tick()
	}
}

func (b *board) find(which id) (tile, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if t := b.tiles[which]; t != nil {
		return *t, nil
	}
	return tile{}, release.Invalid(fmt.Errorf("there is no release %s in namespace %s", which.Name, which.Namespace))
}

type message struct {
	Rows    []row  `json:"rows"`
	Removed []id   `json:"removed"`
	Scope   string `json:"scope"`
	Outage  string `json:"outage"`
}

// news returns what a page has not been sent yet, and a channel that closes when there is more.
func (b *board) news(sent map[id]int64) (message, <-chan struct{}) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	m := message{Rows: []row{}, Removed: []id{}, Scope: b.scope, Outage: b.outage}
	for which, t := range b.tiles {
		if sent[which] != t.stamp {
			sent[which], m.Rows = t.stamp, append(m.Rows, t.row())
		}
	}
	for which := range sent {
		if b.tiles[which] == nil {
			m.Removed = append(m.Removed, which)
			delete(sent, which)
		}
	}
	return m, b.changed
}
