package manifest

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"landfall.dev/landfall/internal/parallel"
)

// The limits on input. docs/limits.md states them.
const (
	// MaxSize bounds the bytes of a file, or of all the files of a folder.
	MaxSize = 512 << 20
	// MaxDocumentSize bounds the text of one object. The API server takes 3 MiB.
	MaxDocumentSize = 16 << 20
	// MaxObjects bounds the objects of a source.
	MaxObjects = 200_000
	// MaxFiles bounds the entries of a folder, archive or repository.
	MaxFiles = 200_000
	// MaxDepth bounds the nesting of maps and lists.
	MaxDepth = 200
	// MaxAliasSize bounds what aliases add to the objects of a source, in bytes.
	MaxAliasSize = 64 << 20

	// nodeSize is what a value counts for beside its text.
	nodeSize = 64
)

// LimitError refuses input that is past a limit.
type LimitError struct {
	// What names the measure, such as "size" or "nesting".
	What string
	// Limit is in bytes if Bytes is set.
	Limit int64
	Bytes bool
}

func (e LimitError) Error() string {
	if e.Bytes {
		return fmt.Sprintf("%s is over the limit of %d MiB", e.What, e.Limit>>20)
	}
	return fmt.Sprintf("%s is over the limit of %d", e.What, e.Limit)
}

// TooLarge returns the error for something of more than limit bytes.
func TooLarge(what string, limit int64) error {
	return LimitError{What: what, Limit: limit, Bytes: true}
}

// TooMany returns the error for a count above limit.
func TooMany(what string, limit int64) error {
	return LimitError{What: "the number of " + what, Limit: limit}
}

func tooDeep() error { return LimitError{What: "the depth of nesting", Limit: MaxDepth} }

// Limit returns a reader that fails with a [LimitError] once it has given more than limit bytes.
func Limit(r io.Reader, limit int64) io.Reader { return &limited{r, limit, limit} }

type limited struct {
	inner       io.Reader
	limit, left int64
}

func (l *limited) Read(buffer []byte) (int, error) {
	count, err := l.inner.Read(buffer)
	if l.left -= int64(count); l.left < 0 {
		return 0, TooLarge("the size", l.limit)
	}
	return count, err
}

// budget counts what the files of one source have used of the limits.
type budget struct{ bytes, objects, expanded atomic.Int64 }

// flatMap joins the objects that f finds, and stops when they are too many.
func flatMap[In, Out any](inputs []In, f func(In) ([]Out, error)) ([]Out, error) {
	var count atomic.Int64
	results, err := parallel.Map(inputs, func(input In) ([]Out, error) {
		found, err := f(input)
		if count.Add(int64(len(found))) > MaxObjects {
			return nil, TooMany("objects", MaxObjects)
		}
		return found, err
	})
	return slices.Concat(results...), err
}
