package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
)

// connect opens a repository and returns what it advertises.
func (f Fetcher) connect(ctx context.Context, location string) (transport.UploadPackSession, *packp.AdvRefs, error) {
	endpoint, err := transport.NewEndpoint(location)
	if err != nil {
		return nil, nil, errors.New("not a valid URL")
	}
	greet := func(via transport.Transport, login transport.AuthMethod) (transport.UploadPackSession, *packp.AdvRefs, error) {
		session, err := via.NewUploadPackSession(endpoint, login)
		if err != nil {
			return nil, nil, err
		}
		refs, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			_ = session.Close()
		}
		return session, refs, err
	}
	if endpoint.Protocol == "ssh" {
		login, err := f.sshLogin(ctx, endpoint)
		if err != nil {
			return nil, nil, err
		}
		return greet(gitssh.DefaultClient, login)
	} else if endpoint.Protocol != "https" && endpoint.Protocol != "http" {
		return nil, nil, errors.New("a Git URL starts with https:// or ssh://")
	}
	var login transport.AuthMethod
	if f.Password != "" {
		login = &githttp.BasicAuth{Username: cmp.Or(f.Username, "git"), Password: f.Password}
	}
	via := githttp.NewClient(f.client())
	session, refs, err := greet(via, login)
	if errors.Is(err, transport.ErrAuthenticationRequired) && f.Guard == nil {
		if stored := storedGitLogin(ctx, endpoint); stored.Password != "" {
			return greet(via, stored)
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

func (f Fetcher) sshLogin(ctx context.Context, endpoint *transport.Endpoint) (transport.AuthMethod, error) {
	user := cmp.Or(endpoint.User, "git")
	if f.Guard == nil {
		return userSSHLogin(user)
	}
	login, err := gitssh.NewPublicKeys(user, f.Identity, f.Password)
	if err != nil || len(f.KnownHosts) == 0 {
		return nil, errors.New("SSH needs a Secret with a valid identity and known_hosts")
	}
	addresses, err := f.Guard.resolve(ctx, endpoint.Host)
	if err != nil {
		return nil, err
	}
	endpoint.Host = strings.TrimSuffix(net.JoinHostPort(addresses[0].Unmap().String(), "0"), ":0")
	var trusted [][]byte
	for rest := f.KnownHosts; ; {
		marker, _, key, _, next, err := ssh.ParseKnownHosts(rest)
		if err != nil {
			break
		} else if rest = next; marker == "" {
			trusted, login.HostKeyAlgorithms = append(trusted, key.Marshal()), append(login.HostKeyAlgorithms, key.Type())
			if key.Type() == ssh.KeyAlgoRSA {
				login.HostKeyAlgorithms = append(login.HostKeyAlgorithms, ssh.KeyAlgoRSASHA512)
			}
		}
	}
	login.HostKeyCallback = func(_ string, _ net.Addr, offered ssh.PublicKey) error {
		for _, key := range trusted {
			if bytes.Equal(key, offered.Marshal()) {
				return nil
			}
		}
		return fmt.Errorf("the host key %s is not in known_hosts", ssh.FingerprintSHA256(offered))
	}
	return login, nil
}

// userSSHLogin offers the keys that ssh would: the agent's, then the default files.
func userSSHLogin(user string) (transport.AuthMethod, error) {
	var signers []ssh.Signer
	if agent, err := gitssh.NewSSHAgentAuth(user); err == nil {
		signers, _ = agent.Callback()
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := gitssh.NewPublicKeysFromFile(user, filepath.Join(home, ".ssh", name), ""); err == nil {
			signers = append(signers, key.Signer)
		}
	}
	if len(signers) == 0 {
		return nil, errors.New("no SSH key found: add one to your agent with ssh-add")
	}
	return &gitssh.PublicKeysCallback{User: user, Callback: func() ([]ssh.Signer, error) { return signers, nil }}, nil
}
