package source

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	sshconfig "github.com/kevinburke/ssh_config"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// userSSHLogin does as ssh would: it follows ~/.ssh/config, and offers the agent's keys and then those in files.
func userSSHLogin(endpoint *transport.Endpoint) (address string, config *ssh.ClientConfig, err error) {
	home, _ := os.UserHomeDir()
	text, _ := os.ReadFile(filepath.Join(home, ".ssh", "config"))
	settings, err := sshconfig.DecodeBytes(text)
	if err != nil {
		settings = &sshconfig.Config{} // the library does not know all of the syntax
	}
	setting := func(name string) string {
		value, _ := settings.Get(endpoint.Host, name)
		return value
	}
	port := cmp.Or(setting("Port"), "22")
	if endpoint.Port != 0 && endpoint.Port != 22 {
		port = strconv.Itoa(endpoint.Port)
	}
	address = net.JoinHostPort(strings.Trim(cmp.Or(setting("HostName"), endpoint.Host), "[]"), port)
	var signers []ssh.Signer
	if agent, err := gitssh.NewSSHAgentAuth("git"); err == nil {
		signers, _ = agent.Callback()
	}
	names, _ := settings.GetAll(endpoint.Host, "IdentityFile")
	for _, name := range append(names, "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa") {
		if key, err := gitssh.NewPublicKeysFromFile("git", strings.Replace(name, "~", home, 1), ""); err == nil {
			signers = append(signers, key.Signer)
		}
	}
	if len(signers) == 0 {
		return "", nil, errors.New("no SSH key found: add one to your agent with ssh-add")
	}
	known, err := gitssh.NewKnownHostsDb()
	if err != nil {
		return "", nil, errors.New("no host is known yet: connect to it once with ssh, to add its key to known_hosts")
	}
	return address, &ssh.ClientConfig{
		User: cmp.Or(endpoint.User, setting("User"), "git"), Auth: []ssh.AuthMethod{ssh.PublicKeys(signers...)},
		HostKeyCallback: known.HostKeyCallback(), HostKeyAlgorithms: known.HostKeyAlgorithms(address),
	}, nil
}

// givenSSHLogin uses the credentials alone, and no file.
func (f Fetcher) givenSSHLogin(endpoint *transport.Endpoint) (address string, config *ssh.ClientConfig, err error) {
	address = net.JoinHostPort(strings.Trim(endpoint.Host, "[]"), strconv.Itoa(cmp.Or(endpoint.Port, 22)))
	key, err := gitssh.NewPublicKeys("git", f.Identity, f.Password)
	if err != nil {
		return "", nil, errors.New("SSH needs a Secret with a valid identity and known_hosts")
	}
	trusted := hostKeys(f.KnownHosts, knownhosts.Normalize(address))
	if len(trusted) == 0 {
		return "", nil, fmt.Errorf("the Secret's known_hosts has no key for %s", knownhosts.Normalize(address))
	}
	config = &ssh.ClientConfig{User: cmp.Or(endpoint.User, "git"), Auth: []ssh.AuthMethod{ssh.PublicKeys(key.Signer)}}
	for _, key := range trusted {
		if config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, key.Type()); key.Type() == ssh.KeyAlgoRSA {
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
	}
	config.HostKeyCallback = func(_ string, _ net.Addr, offered ssh.PublicKey) error {
		if !slices.ContainsFunc(trusted, sameKey(offered)) {
			return fmt.Errorf("the host key %s is not in known_hosts", ssh.FingerprintSHA256(offered))
		}
		return nil
	}
	return address, config, nil
}

func sameKey(a ssh.PublicKey) func(ssh.PublicKey) bool {
	return func(b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
}

// hostKeys reads known_hosts from memory, which the libraries cannot.
func hostKeys(text []byte, host string) (keys []ssh.PublicKey) {
	var revoked []ssh.PublicKey
	for line := range bytes.Lines(text) {
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts(line)
		if err == nil && marker == "revoked" {
			revoked = append(revoked, key)
		} else if err == nil && marker == "" && slices.ContainsFunc(patterns, func(pattern string) bool { return namesHost(pattern, host) }) {
			keys = append(keys, key)
		}
	}
	return slices.DeleteFunc(keys, func(key ssh.PublicKey) bool { return slices.ContainsFunc(revoked, sameKey(key)) })
}

func namesHost(pattern, host string) bool {
	if hashed, is := strings.CutPrefix(pattern, "|1|"); is {
		salt, sum, _ := strings.Cut(hashed, "|")
		secret, _ := base64.StdEncoding.DecodeString(salt) // a wrong one matches nothing
		hash := hmac.New(sha1.New, secret)
		hash.Write([]byte(host))
		return base64.StdEncoding.EncodeToString(hash.Sum(nil)) == sum
	}
	matches, _ := path.Match(strings.ReplaceAll(pattern, "[", `\[`), host)
	return matches
}
