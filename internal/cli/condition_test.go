package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"testing"

	"adit/internal/device/devicetest"
	"adit/internal/testenv"
)

// answeringPool sends one easy job, and gives these replies to a login and to a share.
func answeringPool(t *testing.T, login, share string) string {
	listener := testenv.Listen(t)
	job := fmt.Sprintf(`"result":[null,"aa",4]}
{"method":"mining.set_difficulty","params":[1e-8]}
{"method":"mining.notify","params":["1","%064x","01","02",[],"20000000","1d00ffff","00000001",true]`, 7)
	serve := func(conn net.Conn) {
		defer conn.Close()
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			var request struct {
				ID     int
				Method string
			}
			_ = json.Unmarshal(lines.Bytes(), &request) // a bad line gets no reply
			if reply := map[string]string{"mining.subscribe": job, "mining.authorize": login, "mining.submit": share}[request.Method]; reply != "" {
				fmt.Fprintf(conn, `{"id":%d,%s}`+"\n", request.ID, reply)
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return "stratum+tcp://" + listener.Addr().String()
}

func TestARigThatEarnsNothingSaysSoAndUsesItsBackup(t *testing.T) {
	t.Parallel()
	const yes = `"result":true`
	for reason, replies := range map[string][2]string{
		`refuses the login .*no such user`:      {`"error":[24,"no such user"]`, yes},
		`does not pay .*every share: bad ntime`: {yes, `"error":[20,"bad ntime"]`},
		`does not pay .*does not answer`:        {yes, ""},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			card := func() gpuList { return these(&devicetest.Fake{Rate: 4000, Find: devicetest.Hash}) }
			line := "-a blake2s -T 3 -R 1 -u me -o " + answeringPool(t, replies[0], replies[1])
			web := testenv.FreeAddress(t)
			launch(t, card(), nil, line+" --http-bind "+web)
			await(t, get(web, "/healthz"), "^not earning: .*"+reason)
			await(t, get(web, "/metrics"), "(?m)^adit_healthy 0")

			web = testenv.FreeAddress(t)
			launch(t, card(), nil, line+" --http-bind "+web+" -o "+startPool(t, "blake2s", 64))
			await(t, get(web, "/status"), `"state":"earning".*"current_pool":1`)
		})
	}
}

func TestATimeLimitEndsARunThatNeverGetsAJob(t *testing.T) {
	t.Parallel()
	for name, pool := range map[string]string{"down": "stratum+tcp://" + testenv.FreeAddress(t), "silent": silentPool(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, fakeGPUs(1), "-a blake2s -b 0 -u me --time-limit 1 -o "+pool, 0, "Time limit of 1 s reached with nothing mined")
		})
	}
}
