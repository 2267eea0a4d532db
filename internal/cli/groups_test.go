package cli

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/pool/localpool"
	"adit/internal/report"
	"adit/internal/testenv"
)

// planOf writes each group as its devices, any with its fixed count, then its pools' numbers and its retries.
func planOf(t *testing.T, gpus gpuList, line string) string {
	t.Helper()
	line = strings.ReplaceAll(line, "POOL", "-o stratum+tcp://pool.example:1")
	p, err := newPlanner(mustLoadSettings(t, "-a x11 -u me "+line), nil, (&app{gpus: gpus}).newInventory())
	if err != nil {
		t.Fatal(err)
	}
	plan, err := p.plan(report.Log{})
	if err != nil {
		return err.Error()
	}
	var groups []string
	for _, g := range plan.Groups {
		var devices []string
		for _, d := range g.Devices {
			devices = append(devices, strings.TrimSuffix(fmt.Sprint(d.ID(), "*", d.FixedCount), "*0"))
		}
		var numbers []int
		for i := range g.Pools.Pools {
			if g.Pools.Number != nil {
				i = g.Pools.Number(i)
			}
			numbers = append(numbers, i)
		}
		groups = append(groups, fmt.Sprintf("%s:%v r%d", strings.Join(devices, ","), numbers, g.Pools.Options.Retries))
	}
	return strings.Join(groups, "; ")
}

func TestPoolsAreGroupedByTheirDevices(t *testing.T) {
	for line, want := range map[string]string{
		"POOL POOL":                                            "0,1,2:[0 1] r1",
		"POOL POOL --pool-devices cpu":                         "0,1,2:[0] r-1; cpu:[1] r-1",
		"POOL POOL --pool-devices CPU -r 7":                    "0,1,2:[0] r7; cpu:[1] r7",
		"POOL --pool-devices 2 POOL POOL --pool-devices 2":     "2:[0 2] r1; 0,1:[1] r-1",
		"POOL --pool-devices 0,1 POOL --pool-devices 1,card#1": "0,1:[0 1] r1",
		"POOL --pool-devices 0,1,2 POOL":                       "0,1,2:[0 1] r1",
		"POOL POOL --pool-devices 9 --pool-disabled 1":         "0,1,2:[0 1] r-1",
		"POOL POOL --pool-devices 1,cpu -i 8,9,10":             "0*256,2*1024:[0] r-1; 1*512,cpu:[1] r-1",
		"POOL POOL --pool-devices 0,1 -d 2,1 -i 8,9":           "2*256:[0] r-1; 0,1*512:[1] r-1",
		"POOL --pool-devices 0,1 POOL --pool-devices 1":        "pools 0 and 1 both have GPU #1, but not the same devices",
		"POOL POOL --pool-devices 7":                           `pool 1: Non-existant CUDA device "7"`, //nolint:misspell // ccminer's words
	} {
		if got := planOf(t, fakeGPUs(3), line); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	if got := planOf(t, brokenDriver, "POOL --pool-devices cpu"); got != "cpu:[0] r-1" {
		t.Errorf("a rig that needs no driver: %s", got)
	}
}

func TestTheCPUIsTheDefaultWhereItIsBetter(t *testing.T) {
	usual, better := devicetest.Algorithm(t, "x11"), &algo.Algorithm{Name: "slowpow", PrefersCPU: true}
	for _, c := range []struct {
		algorithms []*algo.Algorithm
		names      []string
		want       string
	}{
		{[]*algo.Algorithm{better}, nil, "[cpu] true"},
		{[]*algo.Algorithm{better}, []string{"1"}, "[1] false"},
		{[]*algo.Algorithm{better, usual}, nil, "[0 1] false"},
	} {
		var log strings.Builder
		ids, err := (&app{gpus: fakeGPUs(2)}).newInventory().choose(config.Devices{Names: c.names}, c.algorithms, report.NewLog(&log, 0))
		if got := fmt.Sprint(ids, strings.Contains(log.String(), "slowpow runs better on a CPU")); got != c.want || err != nil {
			t.Errorf("got %s and error %v, want %s", got, err, c.want)
		}
	}
}

func finders(n int) gpuList {
	var cards []*devicetest.Fake
	for i := range n {
		cards = append(cards, &devicetest.Fake{Rate: 1e4, Bus: i + 1, Find: devicetest.Hash})
	}
	return these(cards...)
}

func TestTwoGroupsMineAndPauseApart(t *testing.T) {
	t.Parallel()
	web := testenv.FreeAddress(t)
	r := launch(t, finders(2), nvmltest.Library{"0000:01:00.0": {}}, "--api-remote --power-price 0.25 -u me -a blake2s --http-bind "+web+
		" -o "+startPool(t, "blake2s", 512)+" -o "+startPool(t, "skein", 512)+" --pool-algo skein --pool-devices 1 -o "+startPool(t, "blake2s", 512))
	await(t, ask(r.api, "summary"), `ALGO=blake2s;GPUS=1;[^|]*ACC=[1-9]\d*;REJ=0;[^|]*POOLS=2;[^|]*\|[^|]*ALGO=skein;GPUS=1;[^|]*ACC=[1-9]\d*;REJ=0;`)
	await(t, ask(r.api, "switchpool|2"), `^ok`)
	await(t, r.String, `\[blake2s on 0\] Switch to stratum pool 2: `)
	await(t, ask(r.api, "pool|1"), `ALGO=skein;`)

	await(t, ask(r.api, "pause|1"), `^ok`)
	await(t, get(web, "/status"), `"state":"earning","reason":"\[skein on 1\] paused: by the operator"`)
	await(t, ask(r.api, "pause"), `^ok`)
	await(t, get(web, "/status"), `^[^{]*{[^{]*"condition":{"state":"paused","reason":"by the operator"`)
	await(t, ask(r.api, "resume|1"), `^ok`)
	await(t, ask(r.api, "threads"), `^GPU=0;[^|]*KHS=0\.00;[^|]*ALGO=blake2s\|GPU=1;[^|]*KHS=[1-9][^|]*ALGO=skein\|`)
	await(t, get(web, "/metrics"), `(?m)^adit_power_cost_total `)

	ask(r.api, "quit")()
	r.exit()
	await(t, r.String, `(?s)\[blake2s on 0\] Shares: [1-9]\d* accepted, 0 rejected.*\[skein on 1\] Shares: [1-9]\d* accepted, 0 rejected.*Energy: 0\.0\d+ kWh, costing 0\.0`)
}

func TestAGroupThatGivesUpLeavesTheOthersMining(t *testing.T) {
	t.Parallel()
	web := testenv.FreeAddress(t)
	r := launch(t, finders(2), nil, "-r 0 -u me -a blake2s --http-bind "+web+" -o "+startPool(t, "blake2s", 512)+
		" -o stratum+tcp://"+testenv.FreeAddress(t)+" --pool-devices 1")
	await(t, get(web, "/healthz"), `^degraded: \[blake2s on 1\] not earning: giving up on the pool`)
	await(t, r.String, `(?s)the other devices mine on.*\[blake2s on 0\] accepted`)
}

func TestATimeLimitEndsEveryGroup(t *testing.T) {
	t.Parallel()
	check(t, finders(2), "-b 0 --time-limit 0.2 -u me -a blake2s -o "+startPool(t, "blake2s", 512)+" -o "+startPool(t, "blake2s", 512)+" --pool-devices 1",
		0, "[blake2s on 0] Time limit of 0.2 s reached", "[blake2s on 1] Mean rate")
}

func TestTheDemoCanGiveTheCPUItsOwnAlgorithm(t *testing.T) {
	card := &devicetest.Fake{Rate: 1e4, Find: devicetest.Hash}
	check(t, these(card), "demo -a blake2s --cpu-algo etchash --cpu-threads 1 --time-limit 0.3", 0,
		"mines etchash on a made-up dataset of 1 MiB", "[blake2s on 0] Mean rate", "[etchash on cpu] Mean rate")
	check(t, noDriver, "demo --cpu-algo x11", 1, "and there is none")
}

func TestTheDemoGivesAGPUARealDataset(t *testing.T) {
	t.Parallel()
	card := &devicetest.Fake{Rate: 1e6, Datasets: &devicetest.Datasets{}}
	output := check(t, func() ([]device.Device, error) { return []device.Device{card}, nil }, "demo -a autolykos2 --time-limit 0.1", 0,
		"autolykos2 block 1950000", "7.47 GiB")
	if strings.Contains(output, "made-up dataset") {
		t.Error(output)
	}
}

func TestOneValueForManyCardsIsPointedOut(t *testing.T) {
	const line = "--check-config -a kawpow -o 127.0.0.1:1 -u me -w rig --gpu-clock 1400,0 --pl 200"
	output := check(t, fakeGPUs(2), line, 0, "--plimit has one value, so only GPU #0 is set", "kawpow at stratum+tcp://127.0.0.1:1 for me.rig")
	if output += check(t, fakeGPUs(1), line, 0); strings.Count(output, "has one value") != 1 {
		t.Error(output)
	}
}

// eth-proxy gives every miner the same header, and no prefix for its nonces.
func TestTwoGroupsOnOnePoolTryDifferentNonces(t *testing.T) {
	t.Parallel()
	headers := make(chan string, 2)
	card := func() *devicetest.Fake {
		var first sync.Once
		return &devicetest.Fake{Rate: 1e6, Datasets: &devicetest.Datasets{}, Tamper: func(r device.Range, found []uint32) ([]uint32, error) {
			if r.MayDrop { // it is no self-test's
				first.Do(func() { headers <- fmt.Sprintf("%x", r.Header.Bytes) })
			}
			return found, nil
		}}
	}
	p := serve(t, localpool.Config{Algorithm: devicetest.Algorithm(t, "progpowz"), Height: 1, Difficulty: 1e12})
	check(t, these(card(), card()), fmt.Sprintf("-b 0 --time-limit 0.1 -a progpowz -o %s -u one -o %[1]s -u two --pool-devices 1", p.Address()), 0,
		"[progpowz on 0] Mean rate", "[progpowz on 1] Mean rate")
	close(headers)
	if first, second := <-headers, <-headers; first == second {
		t.Errorf("both groups hash %s", first)
	}
}
