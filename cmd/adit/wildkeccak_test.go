package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/vectors"
	"adit/internal/device/devicetest"
	"adit/internal/pool/localpool"
	"adit/internal/work"
)

// knownScratchpad is that of the known answers: as bare entries, and as ccminer's file at the embedded pool's first
// block.
func knownScratchpad() (bare, file []byte) {
	for i := range uint32(4099) {
		entry := sha256.Sum256(binary.LittleEndian.AppendUint32(nil, i))
		bare = append(bare, entry[:]...)
	}
	header := make([]byte, 528)
	binary.LittleEndian.PutUint64(header[32:], localpool.FirstHeight)
	binary.LittleEndian.PutUint64(header[520:], uint64(len(bare)/8))
	return bare, slices.Concat(header, bare)
}

func readOnlyFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o400); err != nil {
		t.Fatal(err)
	}
	return path
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, handle http.HandlerFunc) *httptest.Server {
	server := start(handle)
	t.Cleanup(server.Close)
	return server
}

func TestHashReadsAScratchpadFromAnywhere(t *testing.T) {
	bare, file := knownScratchpad()
	send := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) }
	plain, secure := serve(t, httptest.NewServer, send), serve(t, httptest.NewTLSServer, send)
	certificate := readOnlyFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	empty := serve(t, httptest.NewServer, http.NotFound)

	args := []string{"hash", "-a", "wildkeccak"}
	var want strings.Builder
	for _, row := range vectors.Pows("wildkeccak") {
		args = append(args, hex.EncodeToString(row.Header))
		fmt.Fprintf(&want, "%x\n", row.Hash)
	}
	for _, options := range [][]string{
		{"--scratchpad", readOnlyFile(t, bare)}, {"-k", readOnlyFile(t, file)}, {"-k", plain.URL},
		{"-k", secure.URL, "--cert", certificate}, {"-k", empty.URL, "-x", plain.URL},
	} {
		checkOutput(t, want.String(), slices.Concat(args, options)...)
	}
	for want, options := range map[string][]string{
		"needs its chain's scratchpad":  nil,
		"name its PEM file with --cert": {"-k", secure.URL},
		"answers 404":                   {"-k", empty.URL},
		"it is cut short":               {"-k", readOnlyFile(t, file[:4096])},
		"is a directory":                {"-k", t.TempDir()},
	} {
		checkFailure(t, want, slices.Concat(args, options)...)
	}
}

func TestScanReadsTheGivenScratchpad(t *testing.T) {
	bare, _ := knownScratchpad()
	row := vectors.Pows("wildkeccak")[0]
	nonce := fmt.Sprint(binary.LittleEndian.Uint32(row.Header[1:]))
	args := []string{"scan", "-a", "wildkeccak", "-d", "cpu", "--header", hex.EncodeToString(row.Header), "--first", nonce, "--count", "1", "--target"}
	below := row.Hash
	below[0]--
	checkOutput(t, nonce+"\n", slices.Concat(args, []string{work.Target(row.Hash).String(), "-k", readOnlyFile(t, bare)})...)
	checkOutput(t, "", slices.Concat(args, []string{work.Target(below).String(), "-k", readOnlyFile(t, bare)})...)
	checkFailure(t, "needs its chain's scratchpad", append(args, work.Target(row.Hash).String())...)
}

func TestADownloadCanBeInterrupted(t *testing.T) {
	bare, _ := knownScratchpad()
	stalling := serve(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(bare)
		<-r.Context().Done()
	})
	began := time.Now()
	log := mineUntil(t, 1, "Downloading the scratchpad", "-a", "wildkeccak", "-o", "stratum+tcp://127.0.0.1:1", "-k", stalling.URL+"/?key=s3cret")
	if strings.Contains(log, "s3cret") || strings.Contains(log, "The scratchpad has") || time.Since(began) > 20*time.Second {
		t.Errorf("after %v:\n%s", time.Since(began), log)
	}
}

func TestMiningFollowsAGrowingScratchpad(t *testing.T) {
	a := devicetest.Algorithm(t, "wildkeccak")
	pool, err := localpool.Listen(localpool.Config{Algorithm: a, Dataset: a.Sample().Dataset, Difficulty: 20_000, JobInterval: 300 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	go pool.Serve(t.Context())
	_, file := knownScratchpad()
	config := fmt.Appendf(nil, `{"algo": "wildkeccak", "url": "stratum+tcp://%s", "scratchpad": %q}`, pool.Address(), readOnlyFile(t, file))
	log := mineUntil(t, 5, "wildkeccak block", "-c", readOnlyFile(t, config), "-b", "0", "-r", "0")
	if got := pool.Verdicts(); got.Accepted == 0 || got.Invalid+got.Duplicate > 0 || !strings.Contains(log, " 0 rejected, 0 invalid") || strings.Contains(log, "fetching") {
		t.Errorf("the pool counts %+v:\n%s", got, log)
	}
	checkFailure(t, "needs its chain's scratchpad", "-a", "wildkeccak", "-o", "stratum+tcp://"+pool.Address())
}
