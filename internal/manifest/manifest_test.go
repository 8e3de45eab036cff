package manifest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"landfall.dev/landfall/internal/manifest"
)

const clean = `apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  labels: {x: "y"}
data:
  text: |
    one
    two
`

func encoded(t *testing.T, docs []manifest.Document, err error) (text string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, doc := range docs {
		manifest.Clean(doc.Object)
		text += manifest.Encode(doc.Object)
	}
	return text
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	docs, err := manifest.Parse("f", []byte(clean))
	want := encoded(t, docs, err)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	powershell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	json := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","labels":{"x":"y"}},"data":{"text":"one\ntwo\n"}}`
	for name, text := range map[string]string{
		"CRLF": windows, "BOM": "\ufeff" + clean, "UTF-16": powershell, "JSON": json, "JSON with a BOM": "\ufeff" + json,
		"empty documents": "---\n# note\n---\n\n---\n" + clean + "...\n---\n",
		"anchors":         strings.Replace(clean, `{x: "y"}`, `{<<: &base {x: "y"}}`, 1),
		"a List":          "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(clean, "\n", "\n  "),
		"kubectl get":     strings.Replace(clean, "  name: a", "  name: a\n  uid: u\n  resourceVersion: '1'\n  managedFields: [{manager: m}]", 1) + "status: {}\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "my app")
			_ = os.Mkdir(dir, 0o755)
			for file, content := range map[string]string{"the app.YAML": text, "README.md": "# a: [", "values.yml": "replicas: 2\n"} {
				_ = os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644)
			}
			docs, err := manifest.Reader{}.Read(dir, nil)
			if diff := cmp.Diff(want, encoded(t, docs, err)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := '1'; i <= '9'; i++ {
		laughs += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+", ", 9) + "x]\n"
	}
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	for text, want := range map[string]string{
		clean + "x:\n  a: 1\n  b: 2\n c: 3\nd: 4\n":      "f:13: invalid YAML",
		clean + "---\nkind: A\n\tb: c\n":                 "f:12: invalid YAML",
		clean + "data: {}\n":                             "f:10: ",
		strings.Replace(clean, "  name: a\n", "", 1):     "name",
		strings.Replace(clean, `"y"`, "1", 1):            "f:5: ConfigMap/a: metadata.labels.x must be text",
		"apiVersion:\u00a0v1\nkind: A\n":                 "no-break space",
		clean + "x:\n\ta: 1\n":                           "not tabs",
		"kind: A\n":                                      "apiVersion",
		clean + "x: caf\xe9\n":                           "f:10: not UTF-8",
		clean + laughs:                                   "over the limit",
		clean + "x: " + deep:                             "over the limit",
		`{"a":` + deep + "}":                             "over the limit",
		clean + "x: " + strings.Repeat("a", 17<<20):      "over the limit",
		clean + "password: *hunter2-is-a-secret-value\n": "f:10: invalid YAML: an alias names no anchor",
	} {
		if _, err := manifest.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}

func TestNoLinkLeadsOutOfAFolder(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "other.yaml")
	_ = os.WriteFile(outside, []byte(clean), 0o644)
	_ = os.Symlink(outside, filepath.Join(dir, "a.yaml"))
	if _, err := (manifest.Reader{}).Read(dir, nil); err == nil || !strings.Contains(err.Error(), "leads out") {
		t.Errorf("got %v", err)
	}
}

func FuzzWhatIsReadIsStoredAndReadAgainUnchanged(f *testing.F) {
	f.Add(clean + "x: [1.5, 0x10, 1e3, ~, yes, '\u2028', {? [a]: b}]\n")
	f.Add(`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"A","metadata":{"name":"a"},"n":1e400}]}`)
	f.Add(clean + "y: &a {<<: {b: 2}, c: !!binary aGk=}\nz: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		docs, _ := manifest.Parse("f", []byte(text))
		for _, doc := range docs {
			stored := manifest.Encode(doc.Object)
			again, err := manifest.ParsePiece(manifest.Piece("f", stored))
			if doc.Position("a.b[0]"); err != nil || len(again) != 1 || manifest.Encode(again[0].Object) != stored {
				t.Errorf("%v after storing %s", err, stored)
			}
		}
	})
}

// Cutting Lists and documents apart by their layout must not change what they hold.
func FuzzAListReadsAsTheLibraryReadsIt(f *testing.F) {
	f.Add("- apiVersion: v1\n  kind: A\n  a: |\n    - b\n# c\n- {apiVersion: v1, kind: B, a: 'x\n\n  y'}\n")
	f.Fuzz(func(t *testing.T, items string) {
		text := "apiVersion: v1\nkind: List\nitems:\n" + items
		var want struct{ Items []map[string]any }
		docs, err := manifest.Reader{Lenient: true}.Parse("f", []byte(text))
		if err != nil || strings.Contains(items, "---") || strings.Contains(items, "List") || yaml.Unmarshal([]byte(text), &want) != nil {
			return
		} else if want.Items = slices.DeleteFunc(want.Items, func(item map[string]any) bool { return item == nil }); len(docs) != len(want.Items) {
			t.Errorf("got %d objects, want %d", len(docs), len(want.Items))
		}
	})
}

func FuzzSubstitutionAddsNoStructure(f *testing.F) {
	f.Add("a${X}b $${X} ${Y:=c}", "}\nkind: B")
	f.Fuzz(func(t *testing.T, template, value string) {
		docs, err := manifest.Reader{Variables: map[string]string{"X": value}}.Parse("f", []byte(clean+"extra: "+strconv.Quote(template)))
		if err != nil {
			return
		} else if _, isText := docs[0].Object.Object["extra"].(string); len(docs) != 1 || !isText || len(docs[0].Object.Object) != 5 {
			t.Errorf("got %v", docs[0].Object)
		}
	})
}
