package dialect

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"adit/internal/work"
)

func versionRequest(id int) string {
	return fmt.Sprintf(`{"id":%d,"method":"mining.configure","params":[["version-rolling"],`+
		`{"version-rolling.mask":"1fffe000","version-rolling.min-bit-count":1}]}`, id)
}

func versionGrant(id int, mask string) string {
	return fmt.Sprintf(`{"id":%d,"result":{"version-rolling":true,"version-rolling.mask":%q}}`, id, mask)
}

// versionsOf lists the version of every header of a job that has no extranonce2.
func versionsOf(job work.SourceJob) (list []string) {
	for roll := uint64(0); headerOf(job, roll) != nil; roll++ {
		list = append(list, fmt.Sprintf("%08x", binary.LittleEndian.Uint32(headerOf(job, roll))))
	}
	return list
}

func TestVersionRolling(t *testing.T) {
	withPeerOf(t, "sha256d", func(p *peer) {
		p.expect(versionRequest(1), `{"id":2,"method":"mining.subscribe","params":["adit/test"]}`)
		p.send(versionGrant(1, "80026001")) // two of these bits were not asked for
		p.send(`{"id":2,"result":[null,"aabb",0]}`)
		p.send(`{"id":3,"result":true}`)
		p.drain()
		p.send(strings.Replace(notifyLine("a", 1, true), "20000000", "20004000", 1)) // and one the job has set
		job := p.job()
		if got := fmt.Sprint(versionsOf(job)); got != "[20004000 20006000 20024000 20026000]" {
			t.Errorf("versions %s", got)
		}
		p.submit(job, work.Share{Roll: 2})
		p.expect(`{"id":5,"method":"mining.submit","params":["rig.1","a","","00000001","00000000","00024000"]}`)

		p.send(`{"method":"mining.set_version_mask","params":["0000e000"]}`)
		if got := fmt.Sprint(versionsOf(p.job())); got != "[20004000 20006000]" {
			t.Errorf("versions under a narrower mask %s", got)
		}
		if got := <-p.submit(job, work.Share{Roll: 3}); got.Outcome != work.Withheld {
			t.Errorf("a share outside the mask: %+v", got)
		}
	})
}

func TestWithoutRoomInExtranonce2VersionsAreAskedFor(t *testing.T) {
	for reply, want := range map[string]int{
		versionGrant(4, "00006000"):                   4,
		`{"id":4,"result":{"version-rolling":false}}`: 1,
		`{"id":4,"error":[20,"Not supported",null]}`:  1,
		"": 1,
	} {
		withPeer(t, func(p *peer) {
			p.subscribe(0)
			p.send(`{"id":2,"result":true}`)
			p.drain()
			job := p.notify("a", 1, true)
			p.expect(versionRequest(4))
			if p.send(reply); len(p.jobs) > 0 {
				job = p.job()
			}
			if got := versionsOf(job); len(got) != want || job.Void() {
				t.Errorf("after %s: versions %s", reply, got)
			}
		})
	}
}

func TestAPoolThatHangsUpOnAnExtensionIsTriedWithout(t *testing.T) {
	for algorithm, reach := range map[string]func(*peer){
		"sha256d": func(*peer) {},
		"skein":   func(p *peer) { p.subscribe(4); p.send(`{"id":2,"result":true}`) },
	} {
		withPeerOf(t, algorithm, func(p *peer) {
			reach(p)
			p.hangUp()
			p.expectLog("trying again without Stratum extensions")
			p.expect(`{"id":1,"method":"mining.subscribe","params":["adit/test"]}`)
			p.subscribe(4)
			p.drain()
			p.send(`{"id":2,"result":true}`)
			p.expect()
			p.hangUp()
			p.expectEnd("the pool closed the connection")
		})
	}
}

func TestAPoolThatIgnoresAnExtensionIsNotBlamedLater(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.subscribe(4)
		p.send(`{"id":2,"result":true}`)
		time.Sleep(time.Minute)
		p.hangUp()
		p.expectEnd("Stratum connection interrupted")
	})
}

func TestSetTargetStandsForADifficulty(t *testing.T) {
	withPeer(t, func(p *peer) {
		p.login()
		target := "000000007fff8" + strings.Repeat("0", 51)
		p.send(`{"method":"mining.set_target","params":["` + target + `"]}`)
		if job := p.notify("a", 1, true); job.Target().String() != target || job.Facts(0).Difficulty != 2 {
			t.Errorf("target %v, facts %+v", job.Target(), job.Facts(0))
		}
	})
}
