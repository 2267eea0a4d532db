package dialect

import (
	"errors"
	"strings"
	"testing"

	"adit/internal/work"
)

func TestIronFishsAddressIsSentApartFromTheRigsName(t *testing.T) {
	for user, want := range map[string]string{someHash + ".rig.1": someHash + `","name":"rig.1`, someHash: someHash, "account.rig": "account.rig"} {
		withPeerOf(t, "fishhash", func(p *peer) {
			p.hangUp()
			p.client.User = user
			p.connect()
			p.expect(`{"id":1,"method":"mining.subscribe","body":{"version":3,"agent":"adit/test","publicAddress":"` + want + `","extend":["mining.submitted"]}}`)
		})
	}
}

func TestIronFishsRefusalsOfALogin(t *testing.T) {
	for _, line := range []string{
		`{"id":9,"error":{"id":1,"message":"Invalid public address: rig.1"}}`,
		`{"id":9,"method":"mining.disconnect","body":{"reason":"unknown","bannedUntil":1,"message":"Invalid public address: rig.1"}}`,
	} {
		withPeerOf(t, "fishhash", func(p *peer) {
			p.send(line)
			if err := <-p.err; !errors.Is(err, work.ErrLoginRefused) || !strings.Contains(err.Error(), "Invalid public address") {
				t.Errorf("%s: %v", line, err)
			}
		})
	}
}

func TestIronFishIsMinedOnlyWithATargetAndWork(t *testing.T) {
	s := scripts["Iron Fish"]
	withPeerOf(t, s.algorithm, func(p *peer) {
		p.drain()
		if p.send(s.login[0] + s.job); len(p.jobs) > 0 {
			t.Fatal("a job was offered without a target")
		}
		p.send(s.login[1])
		job := p.job()
		p.send(`{"id":5,"method":"mining.status","body":{}}`)
		p.expect() // the pool would ban for an answer

		verdict := p.submit(job, work.Share{})
		p.send(`{"id":2,"method":"mining.submitted","body":{"id":7,"result":true}}`)
		p.send(`{"id":7,"method":"mining.submitted","body":{"id":2,"result":false,"message":"Client 1 submitted work for stale mining request: 7"}}`)
		if got := <-verdict; got.Outcome != work.Late {
			t.Errorf("%+v", got)
		}
		if p.send(`{"id":8,"method":"mining.wait_for_work"}` + s.login[1]); !job.Void() || len(p.jobs) > 0 {
			t.Error("hashing goes on while the pool has no work")
		}
	})
}
