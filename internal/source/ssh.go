package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"golang.org/x/crypto/ssh"

	"landfall.dev/landfall/internal/manifest"
)

// sshSession is git-upload-pack over SSH. Unlike go-git's own, it dials through the guard, ends with its context and bounds what it reads.
type sshSession struct {
	net.Conn
	in      io.WriteCloser
	out     io.Reader
	remarks io.Reader
}

func (f Fetcher) dialSSH(ctx context.Context, endpoint *transport.Endpoint) (uploadPack, error) {
	login, dial := userSSHLogin, (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	if f.Guard != nil {
		login, dial = f.givenSSHLogin, f.Guard.DialContext
	}
	address, config, err := login(endpoint)
	if err != nil {
		return nil, err
	}
	connection, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	s := &sshSession{Conn: connection}
	if err := s.start(address, config, endpoint.Path); err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	return s, nil
}

func (s *sshSession) start(address string, config *ssh.ClientConfig, repository string) error {
	secured, channels, requests, err := ssh.NewClientConn(s.Conn, address, config)
	if err != nil {
		return err
	}
	session, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return err
	}
	// These fail only once the command has started.
	s.in, _ = session.StdinPipe()
	s.remarks, _ = session.StderrPipe()
	out, _ := session.StdoutPipe()
	s.out = manifest.Limit(out, MaxDownload)
	if strings.HasPrefix(repository, "/~") {
		repository = repository[1:]
	}
	return session.Start("git-upload-pack '" + strings.ReplaceAll(repository, "'", `'\''`) + "'")
}

func (s *sshSession) AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error) {
	refs := packp.NewAdvRefs()
	err := refs.Decode(s.out)
	if errors.Is(err, packp.ErrEmptyInput) {
		said, _ := io.ReadAll(io.LimitReader(s.remarks, 1000))
		err = fmt.Errorf("the server refused: %s", strings.TrimSpace(string(said)))
	}
	return refs, err
}

func (s *sshSession) UploadPack(_ context.Context, request *packp.UploadPackRequest) (*packp.UploadPackResponse, error) {
	if err := errors.Join(request.UploadRequest.Encode(s.in), pktline.NewEncoder(s.in).EncodeString("done\n"), s.in.Close()); err != nil {
		return nil, err
	}
	response := packp.NewUploadPackResponse(request)
	return response, response.Decode(io.NopCloser(s.out))
}
