package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/raydiff/raydiff/runner/result"
)

func TestMain(m *testing.M) {
	if code, ok := Main(os.Args[1:]); ok {
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// folderBlobs keeps files in a folder, by hash.
type folderBlobs string

func (b folderBlobs) Path(h result.Hash) (string, error) {
	return filepath.Join(string(b), string(h)), nil
}

func (b folderBlobs) Put(name string, r io.Reader) (result.File, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return result.File{}, err
	}
	sum := sha256.Sum256(data)
	f := result.File{Name: name, Hash: result.Hash(hex.EncodeToString(sum[:])), Size: int64(len(data))}
	return f, os.WriteFile(filepath.Join(string(b), string(f.Hash)), data, 0o600)
}

func TestSmoke(t *testing.T) {
	b := folderBlobs(t.TempDir())
	c, err := Dial(t.Context(), result.Host{}, b, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	in, _ := b.Put("a/in", bytes.NewReader(make([]byte, 1<<20)))
	e, err := c.Run(t.Context(), Job{Argv: []string{"sh", "-c", "echo hi; cat a/in a/in > o; setsid sleep 100 & exit 3"}, Inputs: []result.File{in}, Outputs: []string{"**"}})
	if err != nil || e.Code != 3 || len(e.Outputs) != 1 || !strings.HasPrefix(e.Outputs[0].Name, "o") {
		t.Fatal(e, err)
	}
}
