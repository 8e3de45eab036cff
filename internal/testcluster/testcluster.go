// Package testcluster gives tests a real API server with simulated nodes: the sandbox.
//
// The tests of a package share one cluster, set up by [Main], and keep apart by namespace.
// A test that disturbs the whole cluster gets its own from [Start].
package testcluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const kubeconfigVariable = "LANDFALL_TEST_KUBECONFIG"

// Cluster is a running cluster. The package's functions are its methods on the shared one.
type Cluster struct {
	kubeconfig string
}

func shared() Cluster { return Cluster{kubeconfig: Kubeconfig()} }

// Main runs the tests against the cluster that LANDFALL_TEST_KUBECONFIG names, or else against a
// sandbox that lasts as long as they do. Call it from TestMain and exit with its result.
func Main(m *testing.M) int {
	if Kubeconfig() != "" {
		return m.Run()
	}
	code, err := runOnNewSandbox(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testcluster:", err)
		return 1
	}
	return code
}

func runOnNewSandbox(m *testing.M) (code int, err error) {
	sandbox, err := launch()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, sandbox.stop()) }()
	if err := os.Setenv(kubeconfigVariable, sandbox.kubeconfig); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// Kubeconfig returns the path of the shared cluster's kubeconfig, whose user may do anything.
func Kubeconfig() string { return os.Getenv(kubeconfigVariable) }

// Config returns a new client configuration for the shared cluster, with no rate limit.
func Config(t testing.TB) *rest.Config {
	t.Helper()
	return shared().Config(t)
}

// Kubeconfig returns the path of the cluster's kubeconfig, whose user may do anything.
func (c Cluster) Kubeconfig() string { return c.kubeconfig }

// Config returns a new client configuration for the cluster, with no rate limit.
func (c Cluster) Config(t testing.TB) *rest.Config {
	t.Helper()
	if c.kubeconfig == "" {
		t.Fatal("no cluster: call testcluster.Main from TestMain")
	}
	config, err := clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	must(t, "read kubeconfig", err)
	config.QPS = -1
	return config
}

func (c Cluster) client(t testing.TB) kubernetes.Interface {
	t.Helper()
	client, err := kubernetes.NewForConfig(c.Config(t))
	must(t, "make client", err)
	return client
}

// WriteKubeconfig saves config as a kubeconfig that lasts as long as the test, and returns its path.
func WriteKubeconfig(t testing.TB, config *rest.Config) string {
	t.Helper()
	const name = "test"
	file := clientcmdapi.NewConfig()
	file.Clusters[name] = &clientcmdapi.Cluster{
		Server:                   config.Host,
		TLSServerName:            config.ServerName,
		InsecureSkipTLSVerify:    config.Insecure,
		CertificateAuthority:     config.CAFile,
		CertificateAuthorityData: config.CAData,
	}
	file.AuthInfos[name] = &clientcmdapi.AuthInfo{
		Token:                 config.BearerToken,
		TokenFile:             config.BearerTokenFile,
		ClientCertificate:     config.CertFile,
		ClientCertificateData: config.CertData,
		ClientKey:             config.KeyFile,
		ClientKeyData:         config.KeyData,
		Impersonate:           config.Impersonate.UserName,
		ImpersonateGroups:     config.Impersonate.Groups,
	}
	file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	file.CurrentContext = name
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, "write kubeconfig", clientcmd.WriteToFile(*file, path))
	return path
}

func must(t testing.TB, action string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", action, err)
	}
}
