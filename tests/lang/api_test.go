package lang

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mc/tests/toolchain"
)

// TestNotesExample builds examples/api from its mc.toml, and talks to it on a loopback port that the kernel chooses.
func TestNotesExample(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(toolchain.InRepo(t, "examples/api")[0])); err != nil {
		t.Fatal(err)
	}
	toolchain.Output(t, dir, "mc-run", "--build", ".")

	server := toolchain.Command(t, dir, filepath.Join(dir, "build", "notes"), "notes.db", "0")
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil || !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Fatalf("the server said %q: %v", url, err)
	}

	client := http.Client{Transport: &http.Transport{}, Timeout: time.Minute}
	for _, step := range []struct{ method, path, body, want string }{
		{"GET", "/notes", "", "200 OK []"},
		{"POST", "/notes", "buy tea", `201 Created {"id":1}`},
		{"POST", "/notes", `"'); DROP TABLE notes; %s` + "\n", `201 Created {"id":2}`},
		{"GET", "/notes/1", "", `200 OK {"id":1,"text":"buy tea"}`},
		{"DELETE", "/notes/1", "", `200 OK {"id":1}`},
		{"GET", "/notes/1", "", "404 Not Found null"},
		{"PUT", "/notes", "", "404 Not Found null"},
		{"POST", "/notes", "a\x00b", "400 Bad Request null"},
		{"GET", "/notes", "", `200 OK [{"id":2,"text":"\"'); DROP TABLE notes; %s\n"}]`},
		{"POST", "/notes", strings.Repeat("long ", 10000), `201 Created {"id":3}`},
	} {
		request, err := http.NewRequestWithContext(t.Context(), step.method, strings.TrimSpace(url)+step.path, strings.NewReader(step.body))
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if got := response.Status + " " + strings.TrimSpace(string(body)); err != nil || got != step.want {
			t.Errorf("%s %s: got %s (%v), want %s", step.method, step.path, got, err, step.want)
		}
	}
}
