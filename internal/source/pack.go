package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/storage/memory"

	"landfall.dev/landfall/internal/manifest"
)

// objectSize is what an object of a pack counts for beside its content.
const objectSize = 512

func receive(ctx context.Context, session uploadPack, request *packp.UploadPackRequest) (*memory.Storage, error) {
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }()
	pack, err := io.ReadAll(response)
	if err == nil {
		err = checkDeclaredSize(pack)
	}
	if err != nil {
		return nil, err
	}
	objects := memory.NewStorage()
	return objects, packfile.UpdateObjectStorage(objects, bytes.NewReader(pack))
}

// checkDeclaredSize refuses a pack by its headers, before any object is held in memory. The library holds each to its word.
func checkDeclaredSize(pack []byte) error {
	scanner, size := packfile.NewScanner(bytes.NewReader(pack)), uint64(0)
	_, count, err := scanner.Header()
	for ; count > 0 && err == nil; count-- {
		var header *packfile.ObjectHeader
		if header, err = scanner.NextObjectHeader(); err != nil {
			break
		}
		if size += objectSize + uint64(header.Length); size <= MaxUnpacked && header.Type.IsDelta() {
			// A delta starts with the sizes of its base and of its result.
			var delta bytes.Buffer
			_, _, err = scanner.NextObject(&delta)
			_, _ = binary.ReadUvarint(&delta)
			result, _ := binary.ReadUvarint(&delta)
			size += min(result, MaxUnpacked)
		}
		if size > MaxUnpacked {
			return manifest.TooLarge("the unpacked size", MaxUnpacked)
		}
	}
	return err
}
