package dialect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"adit/internal/algo/vectors"
	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// In these tests a block's id is one byte over and over, and the client starts with 100 entries at block 7, id 07.

func startingPad() *wildkeccak.Pad {
	return &wildkeccak.Pad{Tip: wildkeccak.Block{ID: [32]byte(bytes.Repeat([]byte{7}, 32)), Height: 7}, Data: wildkeccak.MadeUp(100)}
}

func blockID(id int) string { return strings.Repeat(fmt.Sprintf("%02x", id), 32) }

func hi(height, id int) string {
	return fmt.Sprintf(`"hi":{"height":%d,"block_id":%q}`, height, blockID(id))
}

func addm(height, id, parent, entries int) string {
	return fmt.Sprintf(`{%s,"prev_id":%q,"addm":%q}`, hi(height, id), blockID(parent), strings.Repeat(blockID(id), entries))
}

// wildJob has no blob if the parent is 0.
func wildJob(parent int, addenda ...string) string {
	fields := `"blob":"","job_id":"","target":""`
	if parent != 0 {
		fields = fmt.Sprintf(`"blob":"01%016x%s%080x","job_id":"j%x","target":"b88d0600"`, 0x0102, blockID(parent), 0, parent)
	}
	return fmt.Sprintf(`{%s,"status":"OK","addms":[%s]}`, fields, strings.Join(addenda, ","))
}

func loginReply(job string) string {
	return `{"id":1,"error":null,"result":{"id":"me","status":"OK","job":` + job + `}}`
}

func (p *peer) push(job string) { p.send(`{"jsonrpc":"2.0","method":"job","params":` + job + `}`) }

func (p *peer) expectLoginAt(height, id int) {
	p.t.Helper()
	p.expect(`{"id":1,"method":"login","params":{"login":"rig.1","pass":"d=0.05,\"s3cret\"\u0026","agent":"adit/test",` + hi(height, id) + `},"jsonrpc":"2.0"}`)
}

func (p *peer) expectCallAt(call int, method string, height, id int) {
	p.t.Helper()
	p.expect(fmt.Sprintf(`{"id":%d,"method":%q,"params":{"id":"me",%s,"agent":"adit/test"},"jsonrpc":"2.0"}`, call, method, hi(height, id)))
}

func (p *peer) jobOn(height uint32, entries int) work.SourceJob {
	p.t.Helper()
	job := p.job()
	if got := datasetOf(job).Entries(); got != entries || job.Facts(0).Height != height {
		p.t.Errorf("the job has %d entries at height %d, want %d at %d", got, job.Facts(0).Height, entries, height)
	}
	return job
}

func TestWildKeccakJobsBringTheirScratchpad(t *testing.T) {
	withPeerOf(t, "wildkeccak", func(p *peer) {
		p.expectLoginAt(7, 7)
		p.send(loginReply(wildJob(9, addm(7, 7, 6, 1), addm(8, 8, 7, 2), addm(9, 9, 8, 10_000)))) // a line of 640 KB
		first := p.jobOn(10, 10_102)
		if got := fmt.Sprintf("%x", headerOf(first, 0)[:10]); got != "01000000000000010209" || headerOf(first, 1) != nil {
			t.Errorf("the header begins %s", got)
		}
		verdict := p.submit(first, work.Share{Candidate: work.Candidate{Nonce: 0x0a0b0c0d}, Hash: [32]byte{0xab}})
		p.expect(fmt.Sprintf(`{"id":2,"method":"submit","params":{"id":"me","job_id":"j9","nonce":"0d0c0b0a00000102","result":"ab%062d"},"jsonrpc":"2.0"}`, 0))
		p.send(`{"id":2,"error":{"code":-1,"message":"Job expired"}}`)
		if got := <-verdict; got.Outcome != work.Late {
			t.Errorf("the verdict is %+v", got)
		}

		p.push(wildJob(10, addm(10, 10, 9, 3)))
		if p.jobOn(11, 10_105); !first.Void() || datasetOf(first).Entries() != 10_102 {
			t.Error("the first job lives on, or has lost its scratchpad")
		}
		p.push(wildJob(0x1a, addm(10, 0x1a, 9, 1))) // takes the place of block 10
		p.jobOn(11, 10_103)
		p.hangUp()
		p.connect()
		p.expectLoginAt(10, 0x1a)
	})
}

func TestWildKeccakHoldsAJobUntilItsScratchpadFits(t *testing.T) {
	withPeerOf(t, "wildkeccak", func(p *peer) {
		p.drain()
		p.send(loginReply(wildJob(7)))
		first := p.jobOn(8, 100)

		p.push(wildJob(8))
		p.expectCallAt(2, "getjob", 7, 7)
		if len(p.jobs) > 0 || !first.Void() {
			t.Error("something is mined while the addendum is missing")
		}
		p.send(`{"id":2,"result":` + wildJob(0, addm(8, 8, 7, 1)) + `}`)
		p.jobOn(9, 101)

		p.push(wildJob(8, addm(9, 9, 8, 1))) // the addenda are ahead of the blob
		p.push(wildJob(9))
		p.jobOn(10, 102)
		p.expect()
	})
}

// A node sends no addendum for a block that takes the place of the miner's last.
func TestWildKeccakLogsInAgainFromBeforeAFork(t *testing.T) {
	withPeerOf(t, "wildkeccak", func(p *peer) {
		p.drain()
		p.send(loginReply(wildJob(8, addm(8, 8, 7, 5))))
		p.job()
		p.push(wildJob(0x18))
		p.expectCallAt(2, "getjob", 8, 8)
		p.send(`{"id":2,"result":` + wildJob(0) + `}`)
		p.expectLog("another branch of the chain, so the scratchpad goes back to block 7")
		p.expectLoginAt(7, 7)
		p.send(loginReply(wildJob(0x18, addm(8, 0x18, 7, 2))))
		p.jobOn(9, 102)
	})
}

// strand leaves the client waiting for the reply to getfullscratchpad, whose id is 3.
func (p *peer) strand() {
	p.t.Helper()
	p.drain()
	p.send(loginReply(wildJob(50)))
	p.expectCallAt(2, "getjob", 7, 7)
	p.send(`{"id":2,"error":{"code":-1,"message":"no"}}`)
	p.expectCallAt(3, "getfullscratchpad", 7, 7)
}

func TestWildKeccakFetchesAScratchpadThatItCannotReach(t *testing.T) {
	withPeerOf(t, "wildkeccak", func(p *peer) {
		p.strand()
		entries, _ := binary.Append(nil, binary.LittleEndian, wildkeccak.MadeUp(4099).Words[8:]) // over one piece of a line
		fmt.Fprintf(p.conn, `{"id":3,"result":{"status":"OK","scratchpad_hex": "`)
		time.Sleep(200 * time.Second)
		fmt.Fprintf(p.conn, "%x", entries)
		time.Sleep(200 * time.Second) // past the wait for a first job
		p.send(`",` + hi(50, 50) + `}}`)
		p.expectCallAt(4, "getjob", 50, 50)
		p.send(`{"id":4,"result":` + wildJob(0) + `}`)
		row := vectors.Pows("wildkeccak")[0]
		if hash, err := p.client.Algorithm.Hash(scalar.Native, work.Header{Bytes: row.Header, Dataset: datasetOf(p.jobOn(51, 4099))}); err != nil || hash != row.Hash {
			t.Errorf("the known blob hashes to %x: %v", hash, err)
		}

		p.push(wildJob(60))
		p.send(`{"id":5,"result":` + wildJob(60) + `}`)
		p.expectEnd("the pool's job does not fit its own scratchpad")
	})
}

var badScratchpads = map[string]string{
	`"error":{"code":-1,"message":"disabled"}}`:                           "does not send its scratchpad (disabled); give --scratchpad",
	`"result":{"scratchpad_hex":""}}`:                                     "0 bytes are not one or more entries",
	`"result":{"scratchpad_hex":"0g"}}`:                                   "invalid byte",
	`"result":{"scratchpad_hex":"` + blockID(1):                           "bad scratchpad from the pool",
	`"result":{"scratchpad_hex":"` + blockID(1) + `"}}`:                   "hi needs a height",
	`"result":{"scratchpad_hex":"` + blockID(1) + `0",` + hi(1, 1) + `}}`: "bad scratchpad from the pool",
}

func TestWildKeccakExplainsWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		loginReply(`{"addms":7}`):                                    "its addms a list",
		loginReply(wildJob(8, `{}`)):                                 "hi needs a height",
		loginReply(wildJob(8, `{`+hi(8, 8)+`,"prev_id":"07"}`)):      "a prev_id has 1 bytes",
		loginReply(wildJob(8, addm(9, 8, 7, 1))):                     "block 9 does not follow block 7",
		loginReply(`{"job_id":"a","blob":"01","target":"ffffffff"}`): "the blob has only 1 bytes",
		`{"id":1,"error":{"message":"scratchpad too old"}}`:          "scratchpad too old; give --scratchpad a recent file",
	} {
		withPeerOf(t, "wildkeccak", func(p *peer) {
			p.send(line)
			p.expectEnd(want)
		})
	}
	for reply, want := range badScratchpads {
		withPeerOf(t, "wildkeccak", func(p *peer) {
			p.strand()
			p.send(`{"id":3,` + reply)
			p.expectEnd(want)
		})
	}
	withPeerOf(t, "wildkeccak", func(p *peer) {
		p.hangUp()
		p.client.Dialect = All(nil)["wildkeccak"]()
		p.connect()
		p.expectEnd("wildkeccak needs a scratchpad")
	})
}

func FuzzWildKeccakLines(f *testing.F) {
	stranded := loginReply(wildJob(50)) + "\n" + `{"id":2,"result":null}` + "\n" + `{"id":3,`
	f.Add(loginReply(wildJob(8, addm(8, 8, 7, 2))) + "\n" + `{"method":"job","params":` + wildJob(9, addm(8, 9, 7, 1)) + `}`)
	f.Add(stranded + `"result":{"scratchpad_hex":"` + blockID(1) + `",` + hi(50, 50) + "}}\n" + `{"id":4,"result":{}}`)
	for reply := range badScratchpads {
		f.Add(stranded + reply)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		if strings.Contains(lines, "s3cret") || strings.Count(lines, "\n") > 50 {
			t.Skip("would trip the peer's own check of the log, or fill its buffers")
		}
		withPeerOf(t, "wildkeccak", func(p *peer) {
			p.send(lines)
			for len(p.jobs) > 0 {
				job := <-p.jobs
				if datasetOf(job) == p.client.Algorithm.Sample().Dataset || headerOf(job, 1) != nil {
					t.Errorf("the job has the made-up scratchpad, or a second header")
				}
			}
		})
	})
}
