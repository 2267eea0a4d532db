package api

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

type command struct {
	name   string
	writes bool
	run    func(call) (string, error)
}

type call struct {
	rig      Rig
	argument string
	rights   rights
}

func commands() []command {
	return []command{
		{"summary", false, summary},
		{"threads", false, threads},
		{"pool", false, poolInfo},
		{"histo", false, history},
		{"hwinfo", false, hardwareInfo},
		// adit keeps neither of the tables that these two describe.
		{"meminfo", false, func(call) (string, error) { return "STATS=0;HASHLOG=0;MEM=0|", nil }},
		{"scanlog", false, func(call) (string, error) { return "", nil }},
		{"seturl", true, func(c call) (string, error) { return "ok|", c.rig.SetURL(c.argument) }},
		{"switchpool", true, switchPool},
		{"pause", true, func(c call) (string, error) { return steerDevice(c, c.rig.Pause) }},
		{"resume", true, func(c call) (string, error) { return steerDevice(c, c.rig.Resume) }},
		{"reload", true, reload},
		{"quit", true, func(c call) (string, error) { c.rig.Quit(); return "bye|", nil }},
		{"help", false, help},
	}
}

func findCommand(name string) (command, bool) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}

// number reads the argument. Its error does not quote it, since it may be a URL with a password.
func (c call) number() (int, error) {
	n, err := strconv.Atoi(c.argument)
	if err != nil || n < 0 {
		return 0, errors.New("its argument must be a number from 0")
	}
	return n, nil
}

func switchPool(c call) (string, error) {
	if c.argument == "" {
		return "ok|", c.rig.SwitchNext()
	}
	n, err := c.number()
	if err != nil {
		return "", err
	}
	return "ok|", c.rig.Switch(n)
}

// steerDevice takes "cpu" or the number that threads gives a device, and no argument for all.
func steerDevice(c call, steer func(device string) error) (string, error) {
	if c.argument == "" {
		return "ok|", steer("")
	}
	for _, d := range withCPUAsGPU(c.rig.Snapshot().Devices) {
		if strings.EqualFold(c.argument, d.ID) || c.argument == strconv.Itoa(d.Card.Number) {
			return "ok|", steer(d.ID)
		}
	}
	return "", errors.New("its argument names no device that is mining")
}

// reload tells the client why it has failed. The rig has logged that.
func reload(c call) (string, error) {
	if err := c.rig.Reload(); err != nil {
		return "fail|" + record(text("REASON", err.Error())), nil
	}
	return "ok|", nil
}

func help(c call) (string, error) {
	var names strings.Builder
	for _, each := range commands() {
		if c.rights.has(each) && each.name != "help" {
			names.WriteString(each.name + "\n")
		}
	}
	return names.String() + "|", nil
}
