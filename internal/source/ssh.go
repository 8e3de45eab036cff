package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
)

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
