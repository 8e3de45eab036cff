package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// uploadPack is the server's side of a fetch.
type uploadPack interface {
	AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error)
	UploadPack(context.Context, *packp.UploadPackRequest) (*packp.UploadPackResponse, error)
	io.Closer
}

// connect opens a repository and returns what it advertises.
func (f Fetcher) connect(ctx context.Context, location string) (uploadPack, *packp.AdvRefs, error) {
	greet := func(session uploadPack, err error) (uploadPack, *packp.AdvRefs, error) {
		if err != nil {
			return nil, nil, err
		}
		refs, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			_ = session.Close()
		}
		return session, refs, err
	}
	endpoint, err := transport.NewEndpoint(location)
	switch {
	case err != nil:
		return nil, nil, errors.New("not a valid URL")
	case endpoint.Protocol == "ssh":
		return greet(f.dialSSH(ctx, endpoint))
	case endpoint.Protocol != "https" && endpoint.Protocol != "http":
		return nil, nil, errors.New("a Git URL starts with https:// or ssh://")
	}
	var login transport.AuthMethod
	if f.Password != "" {
		login = &githttp.BasicAuth{Username: cmp.Or(f.Username, "git"), Password: f.Password}
	}
	via := githttp.NewClient(f.client())
	session, refs, err := greet(via.NewUploadPackSession(endpoint, login))
	if errors.Is(err, transport.ErrAuthenticationRequired) && f.Guard == nil {
		if stored := storedGitLogin(ctx, endpoint); stored.Password != "" {
			return greet(via.NewUploadPackSession(endpoint, stored))
		}
	}
	return session, refs, err
}

// storedGitLogin asks the user's credential helpers, and never prompts.
func storedGitLogin(ctx context.Context, endpoint *transport.Endpoint) *githttp.BasicAuth {
	command := exec.CommandContext(ctx, "git", "credential", "fill")
	command.Env, command.Stdin = append(os.Environ(), "GIT_TERMINAL_PROMPT=0"), strings.NewReader("url="+endpoint.String()+"\n\n")
	output, _ := command.Output() // with no answer, the server's refusal stands
	answers := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		answers[name] = value
	}
	return &githttp.BasicAuth{Username: answers["username"], Password: answers["password"]}
}
