package controller

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// held is something that lasts for as long as what it was made from stays the same.
type held[V any] struct {
	value V
	key   string
	end   context.CancelFunc
}

// keep opens the value anew if key has changed. The old one ends only afterwards, so that shared watches stay open.
func (h *held[V]) keep(ctx context.Context, key string, open func(context.Context) (V, error)) error {
	if h.end != nil && h.key == key {
		return nil
	}
	ctx, end := context.WithCancel(ctx)
	value, err := open(ctx)
	if h.drop(); err != nil {
		end()
		return err
	}
	h.value, h.key, h.end = value, key, end
	return nil
}

func (h *held[V]) drop() {
	if h.end != nil {
		h.end()
	}
	*h = held[V]{}
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // all are plain data
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}
