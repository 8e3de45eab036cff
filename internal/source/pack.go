package source

import (
	"bytes"
	"context"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/memory"

	"landfall.dev/landfall/internal/manifest"
)

// boundedStorage refuses deltas that unpack to too much.
type boundedStorage struct {
	*memory.Storage
	size int64
}

func (s *boundedStorage) SetEncodedObject(obj plumbing.EncodedObject) (plumbing.Hash, error) {
	if s.size += obj.Size(); s.size > MaxUnpacked {
		return plumbing.ZeroHash, manifest.TooLarge("the unpacked size", MaxUnpacked)
	}
	return s.Storage.SetEncodedObject(obj)
}

func receive(ctx context.Context, session transport.UploadPackSession, request *packp.UploadPackRequest) (*boundedStorage, error) {
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Close() }()
	pack, err := manifest.ReadAll(response, MaxDownload)
	if err == nil {
		err = checkDeclaredSize(pack)
	}
	if err != nil {
		return nil, err
	}
	objects := &boundedStorage{Storage: memory.NewStorage()}
	return objects, packfile.UpdateObjectStorage(objects, bytes.NewReader(pack))
}

// checkDeclaredSize refuses an object by its header, before any of it is held in memory.
func checkDeclaredSize(pack []byte) error {
	scanner, size := packfile.NewScanner(bytes.NewReader(pack)), int64(0)
	_, count, err := scanner.Header()
	for ; count > 0 && err == nil; count-- {
		var header *packfile.ObjectHeader
		if header, err = scanner.NextObjectHeader(); err != nil {
			break
		} else if size += header.Length; size > MaxUnpacked {
			return manifest.TooLarge("the unpacked size", MaxUnpacked)
		}
	}
	return err
}
