package cli

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"strings"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device/cpu"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
	"adit/internal/rig/hardware"
	"adit/internal/ui/api"
)

// This file turns the plain values of config.Settings into the options of the layers.

var nameChecks = config.Checks{
	"pool-algo": func(name string) error {
		_, err := algo.Lookup(strings.TrimSpace(name))
		return err
	},
	"profit-algos": func(names string) error {
		if names == "" {
			return nil
		}
		_, err := lookUpAlgorithms(names)
		return err
	},
	"cpu-path": func(name string) error {
		_, err := cpu.ParsePath(name)
		return err
	},
}

// loadSettings is config.Load, with the pools' algorithms looked up, and their users and the API's access list checked.
func (a *app) loadSettings(ctx context.Context, args []string) (s *config.Settings, stray []string, err error) {
	s, stray, err = config.Load(ctx, args, a.defaultConfig, nameChecks)
	if err != nil || s.Action != config.Mine {
		return s, stray, err
	}
	for i, p := range s.Pools {
		if p.AlgorithmName != "" {
			s.Pools[i].Algorithm, _ = algo.Lookup(p.AlgorithmName) // nameChecks has passed it
		}
	}
	return s, stray, cmp.Or(s.CheckUsers(), checkAccess(s))
}

func cpuPath(o config.Devices) cpu.Path {
	if path, err := cpu.ParsePath(o.CPUPath); err == nil {
		return path
	}
	return cpu.Fastest // none was named
}

// cardChanges lists what is to be set on the device at this position of -d.
func cardChanges(o config.Devices, position int) (changes []hardware.Change) {
	at := func(list []config.Tuning) config.Tuning {
		if position < len(list) {
			return list[position]
		}
		return config.Tuning{}
	}
	addClock := func(t config.Tuning, lock, offset nvml.Setting) {
		if t.Relative {
			changes = append(changes, hardware.Change{Setting: offset, Value: t.Value})
		} else if t.Value != 0 {
			changes = append(changes, hardware.Change{Setting: lock, Value: t.Value})
		}
	}
	if limit := at(o.PowerLimits); limit.Value != 0 {
		if !limit.Relative {
			limit.Value *= 1000 // milliwatts
		}
		changes = append(changes, hardware.Change{Setting: nvml.PowerLimit, Value: limit.Value, Percent: limit.Relative})
	}
	addClock(at(o.MemoryClocks), nvml.MemoryClock, nvml.MemoryOffset)
	addClock(at(o.CoreClocks), nvml.CoreClock, nvml.CoreOffset)
	return changes
}

// warnOfSingleValues is for those who come from T-Rex, where one value sets every card.
func warnOfSingleValues(o config.Devices, listed []string, log report.Log) {
	if len(without(listed, []string{cpuID})) < 2 {
		return
	}
	warnOf := func(name string, list []config.Tuning) {
		if len(list) == 1 && list[0].Value != 0 {
			log.Warnf("--%s has one value, so only %s is set; give a value for each card, and 0 for one to leave alone", name, label(listed[0]))
		}
	}
	warnOf("plimit", o.PowerLimits)
	warnOf("gpu-clock", o.CoreClocks)
	warnOf("mem-clock", o.MemoryClocks)
}

func checkAccess(s *config.Settings) error {
	o := s.API
	_, err := api.ParseAccess(o.Allow, o.Groups, o.Remote)
	if err != nil && (strings.ContainsAny(o.Allow+o.Groups, "@?") || strings.Contains(o.Allow, "://") || strings.Contains(o.Groups, "/")) {
		return errors.New("--api-allow and --api-groups take no URL") // err would quote a part, which may be a password
	}
	return err
}

func apiServer(o config.API, origin string, r api.Rig, log report.Log) *api.Server {
	access, _ := api.ParseAccess(o.Allow, o.Groups, o.Remote) // checkAccess has passed it
	server := &api.Server{Address: o.Address, Access: access, Origin: origin, Rig: r, Log: log}
	if access.ListsEveryone() && server.Address.Addr().IsLoopback() {
		server.Address = netip.AddrPortFrom(netip.IPv4Unspecified(), server.Address.Port())
	}
	if server.Address.Port() == config.DefaultAPIPort {
		server.SparePorts = 100 // so that several miners can run with no options
	}
	return server
}
