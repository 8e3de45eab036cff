package cli_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tc "landfall.dev/landfall/internal/testcluster"
)

const marker = "planted-MARKER-4711"

func TestAPlantedSecretNeverShows(t *testing.T) {
	s := newShell(t)
	encoded := base64.StdEncoding.EncodeToString([]byte(marker))
	secret := func(fields string) string {
		return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" + fields + "\n"
	}
	sound := secret("stringData: {password: " + marker + "}")
	tattler := strings.ReplaceAll(tc.Job("tattler", 1, ""), "last words", "login with "+marker+" failed")
	tattler = strings.Replace(tattler, "name: job,", "name: job, envFrom: [{secretRef: {name: db}}],", 1)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	address := strings.Replace(server.URL, "://", "://user:"+marker+"@", 1)
	report := filepath.Join(s.dir, "report.md")
	check := func(args ...string) {
		t.Helper()
		for _, format := range []string{"text", "json"} {
			var out transcript
			more := []string{"-o", format, "--report", report}
			if args[0] == "list" || args[0] == "history" {
				more = more[:2]
			}
			s.start(t.Context(), &out, &out, append(args, more...)...)
			written, _ := os.ReadFile(report)
			output{t: t, out: out.String() + string(written)}.has("!MARKER", "!"+encoded[4:16], "!unknown flag")
		}
	}
	for _, manifest := range []string{
		sound, sound + tc.ConfigMap("copy", marker), secret("stringData: {password: other}") + tc.ConfigMap("copy", "gone"),
		secret("stringData: {password: [" + marker + "]}"), secret("data: {password: " + marker + "}"), secret("data: " + encoded), secret("stringData: {password: *" + marker + "}"),
		secret("stringData: {password: \"" + marker + "}"), sound + "type: kubernetes.io/tls\n", secret("type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: " + marker + "}"),
		sound + tattler,
	} {
		check("plan", "shop", s.write("a.yaml", manifest))
		check("apply", "shop", s.write("a.yaml", manifest), "--no-rollback")
	}
	s.run(1, "status", "job/tattler").has("login with *** failed")
	for _, args := range [][]string{
		{"status"}, {"status", "shop"}, {"wait", "job/tattler"}, {"check", "-f", s.write("a.yaml", sound)}, {"history", "shop"}, {"list"}, {"rollback", "shop"}, {"delete", "shop"},
		{"apply", "x", address + "/a.yaml"}, {"apply", "x", address + "/a.git"}, {"apply", "x", "chart", "--repo", address}, {"apply", "x", address + "%zz"},
		{"apply", "x", "oci://" + server.Listener.Addr().String() + "/a:1", "--plain-http", "--username", "u", "--password", marker},
		{"apply", "x", s.chart(), "-f", address + "/values.yaml"}, {"apply", "x", s.chart(), "--set", "password=a," + marker},
	} {
		check(args...)
	}
}
