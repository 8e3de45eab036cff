package source_test

import (
	"compress/zlib"
	"crypto/ed25519"
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"testing/fstest"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landfall.dev/landfall/internal/source"
)

// repository is app.git in a folder of its own.
type repository struct {
	t    *testing.T
	root string
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir()}
	write(
		t,
		"GIT_CONFIG_GLOBAL",
		"config",
		"[user]\nname = test\nemail = test@example.com\n[credential]\nhelper = \"!f() { echo username=u; echo password="+password+"; }; f\"\n",
	)
	_ = os.MkdirAll(r.path("deploy"), 0o755)
	r.git("", "init", "-b", "main")
	return r
}

func (r repository) path(name string) string { return filepath.Join(r.root, "app.git", name) }

func (r repository) git(input string, args ...string) string {
	command := exec.Command("git", append([]string{"-C", r.path("")}, args...)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %s", args, output)
	}
	return strings.TrimSpace(string(output))
}

func (r repository) commit(version string) string {
	_ = os.WriteFile(r.path("deploy/version"), []byte(version), 0o644)
	r.git("", "add", ".")
	r.git("", "commit", "-m", version)
	return r.git("", "rev-parse", "HEAD")
}

func (r repository) overHTTP() string {
	program, _ := exec.LookPath("git")
	return private(
		r.t,
		&cgi.Handler{Path: program, Stderr: io.Discard, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + r.root, "GIT_HTTP_EXPORT_ALL=1"}},
	) + "/app.git"
}

func TestGit(t *testing.T) {
	r := newRepository(t)
	first := r.commit("0")
	for _, version := range []string{"1.0.0", "1.2.0", "2.0.0"} {
		r.commit(version)
		r.git("", "tag", "-a", "-m", "a", "v"+version)
	}
	r.commit("main")
	r.git("", "checkout", "-b", "linked")
	_ = os.Symlink("../../outside", r.path("deploy/link"))
	r.commit("link")
	r.git("", "checkout", "main")
	address := r.overHTTP()
	for ref, want := range map[string]string{"": "main", "main": "main", "v1.0.0": "1.0.0", "^1": "1.2.0", first: "0", first[:8]: "0", "absent": "no branch, tag or commit", "linked": "leads out"} {
		expect(t, source.Spec{Location: address, Path: "deploy", Version: ref}, want)
	}
	expect(t, source.Spec{Location: address + "//deploy?ref=v2.0.0"}, "2.0.0")
	expect(t, source.Spec{Location: strings.Replace(address, "://", "://u:"+password+"@", 1) + "//absent"}, "no file or folder")
}

func TestTreesThatNameEachOtherABillionTimesAreRefused(t *testing.T) {
	r := newRepository(t)
	tree := r.git("", "mktree")
	for range 9 {
		entries := ""
		for i := range 10 {
			entries += fmt.Sprintf("040000 tree %s\t%d\n", tree, i)
		}
		tree = r.git(entries, "mktree")
	}
	r.git("", "update-ref", "refs/heads/main", r.git("", "commit-tree", "-m", "a", tree))
	expect(t, source.Spec{Location: r.overHTTP()}, "number of files is over the limit")
}

func TestADeltaThatUnpacksToTooMuchIsRefused(t *testing.T) {
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02\x00\x00\x00\x01")
	delta := binary.AppendUvarint([]byte{1}, 1<<40)
	pack.Write(append([]byte{0x70 | byte(len(delta))}, make([]byte, sha1.Size)...))
	zipped := zlib.NewWriter(pack)
	_, _ = zipped.Write(delta)
	_ = zipped.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_ = pktline.NewEncoder(
				w,
			).EncodeString(
				"# service=git-upload-pack\n",
				pktline.FlushString,
				strings.Repeat("a", 40)+" HEAD\x00ofs-delta\n",
				pktline.FlushString,
			)
		} else {
			_, _ = w.Write(append([]byte("0008NAK\n"), pack.Bytes()...))
		}
	}))
	defer server.Close()
	expect(t, source.Spec{Location: server.URL + "/app.git"}, "unpacked size is over the limit")
}

func newKey() (ssh.Signer, []byte) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	block, _ := ssh.MarshalPrivateKey(key, "")
	return signer, pem.EncodeToMemory(block)
}

// overSSH lets one user run Git's own git-upload-pack.
func (r repository) overSSH(host ssh.Signer, user ssh.PublicKey) string {
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), user.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	return listen(r.t, func(connection net.Conn) {
		_, channels, _, err := ssh.NewServerConn(connection, config)
		if err != nil {
			return
		}
		channel, requests, _ := (<-channels).Accept()
		request := <-requests
		_ = request.Reply(true, nil)
		command := exec.Command("git", "upload-pack", filepath.Join(r.root, strings.Split(string(request.Payload), "'")[1]))
		command.Stdout, command.Stderr = channel, channel.Stderr()
		input, _ := command.StdinPipe()
		go func() { _, _ = io.Copy(input, channel); _ = input.Close() }()
		_, _ = command.Run(), channel.Close()
	})
}

func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go serve(connection)
		}
	}()
	return listener.Addr().String()
}

func TestGitOverSSH(t *testing.T) {
	r := newRepository(t)
	first := r.commit("0")
	r.commit("main")
	host, _ := newKey()
	user, identity := newKey()
	address := r.overSSH(host, user.PublicKey())
	known := func(name string, key ssh.Signer) string {
		return name + " " + string(ssh.MarshalAuthorizedKey(key.PublicKey()))
	}
	name, home := knownhosts.Normalize(address), t.TempDir()

	_, port, _ := net.SplitHostPort(address)
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	_ = os.CopyFS(home, fstest.MapFS{
		".ssh/work": {Data: identity}, ".ssh/known_hosts": {Data: []byte(known(name, host))},
		".ssh/config": {Data: []byte("Host ours.invalid\n HostName 127.0.0.1\n Port " + port + "\nHost *\n IdentityFile ~/.ssh/work\n")},
	})
	expect(t, source.Spec{Location: "git@ours.invalid:app.git//deploy"}, "main")
	expect(t, source.Spec{Location: "ssh://git@" + address + "/app.git//deploy?ref=" + first}, "0")
	expect(t, source.Spec{Location: "git@ours.invalid:absent.git"}, "does not appear to be a git repository")

	fetch := func(ctx context.Context, address, knownHosts string) string {
		guard := &source.Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
		fetcher := source.Fetcher{Guard: guard, Credentials: source.Credentials{Identity: identity, KnownHosts: []byte(knownHosts)}}
		_, err := fetcher.Fetch(ctx, source.Spec{Location: "ssh://git@" + address + "/app.git", Git: true}, nil)
		return fmt.Sprint(err)
	}
	for knownHosts, want := range map[string]string{
		"# ours\n" + known(name, host): "<nil>", known(knownhosts.HashHostname(name), host): "<nil>", known("[127.0.0.*]:*", host): "<nil>",
		known(name, user): "is not in known_hosts", known("other.invalid", host): "has no key for", known(name, host) + known("@revoked *", host): "has no key for",
	} {
		if got := fetch(t.Context(), address, knownHosts); !strings.Contains(got, want) {
			t.Errorf("with %q: got %s, want %s", knownHosts, got, want)
		}
	}
	ctx, giveUp := context.WithCancel(t.Context())
	silent := listen(t, func(connection net.Conn) { giveUp(); _, _ = io.Copy(io.Discard, connection) })
	if got := fetch(ctx, silent, known("*", host)); !strings.Contains(got, "canceled") {
		t.Errorf("a silent server: %s", got)
	}
}
