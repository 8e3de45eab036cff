package controlplane

import (
	"errors"
	"fmt"
	"net"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Files in the state folder, where the components run.
const (
	certificateFile      = "tls.crt"
	keyFile              = "tls.key"
	tokensFile           = "tokens.csv"
	auditPolicyFile      = "audit.yaml"
	egressFile           = "egress.yaml"
	systemKubeconfigFile = "system.kubeconfig"
)

// A request is logged once, at a stage late enough to know whom it impersonates.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, users: [` + auditedUser + `], verbs: [watch], omitStages: [ResponseComplete]}
- {level: Metadata, users: [` + auditedUser + `], omitStages: [ResponseStarted]}
`

const egressSelection = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection:
    proxyProtocol: HTTPConnect
    transport:
      tcp:
        url: %s
        tlsConfig: {caBundle: ` + certificateFile + `, clientCert: ` + certificateFile + `, clientKey: ` + keyFile + `}
`

func (c *ControlPlane) writeConfiguration() error {
	write := func(name, text string) error { return os.WriteFile(c.dir.state(name), []byte(text), 0o600) }
	return errors.Join(
		write(certificateFile, string(c.credentials.certificate)),
		write(keyFile, string(c.credentials.key)),
		write(tokensFile, c.credentials.tokenFile()),
		write(auditPolicyFile, auditPolicy),
		write(egressFile, fmt.Sprintf(egressSelection, c.egressURL)),
		c.writeKubeconfig(c.dir.state(systemKubeconfigFile), c.credentials.systemToken),
		c.writeKubeconfig(c.Kubeconfig(), c.credentials.adminToken),
	)
}

func (c *ControlPlane) writeKubeconfig(path, token string) error {
	const name = "sandbox"
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{Server: "https://" + c.address, CertificateAuthorityData: c.credentials.certificate}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	return clientcmd.WriteToFile(*config, path)
}

func (c *ControlPlane) apiServerFlags() []string {
	host, port, _ := net.SplitHostPort(c.address)
	return []string{
		"--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port,
		"--endpoint-reconciler-type=none", // an endpoint may not be on loopback
		"--tls-cert-file=" + certificateFile, "--tls-private-key-file=" + keyFile,
		"--etcd-servers=" + c.etcdURL,
		"--etcd-cafile=" + certificateFile, "--etcd-certfile=" + certificateFile, "--etcd-keyfile=" + keyFile,
		"--token-auth-file=" + tokensFile, "--anonymous-auth=false", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + keyFile, "--service-account-signing-key-file=" + keyFile,
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		"--disable-admission-plugins=TaintNodesByCondition", // simulated nodes are born ready
		"--egress-selector-config-file=" + egressFile,
		"--kubelet-preferred-address-types=InternalDNS",
		"--kubelet-client-certificate=" + certificateFile, "--kubelet-client-key=" + keyFile,
		"--audit-policy-file=" + auditPolicyFile, "--audit-log-path=" + c.dir.file(auditLogFile), "--audit-log-maxsize=0",
	}
}

func (c *ControlPlane) controllerManagerFlags() []string {
	return append(c.schedulerFlags(),
		"--service-account-private-key-file="+keyFile, "--root-ca-file="+certificateFile,
		"--flex-volume-plugin-dir="+c.dir.state("volume-plugins"),
		// Simulated nodes send no heartbeats. One that is lost says so itself.
		"--node-monitor-grace-period=8760h",
	)
}

func (c *ControlPlane) schedulerFlags() []string {
	return []string{
		"--kubeconfig=" + systemKubeconfigFile, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=5000", "--kube-api-burst=10000",
	}
}
