//go:build unix

package process

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func detachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// SetPriority takes a level of ccminer's --cpu-priority, from 1 to 5.
func SetPriority(level int) error {
	nice := [...]int{1: 5, 2: 0, 3: -1, 4: -10, 5: -15}[level]
	return eachThread(func(id int) error { return unix.Setpriority(unix.PRIO_PROCESS, id, nice) })
}

// OwnsTerminal is false for a job in the background, which the shell would stop if it took over the terminal.
func OwnsTerminal(terminal *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

// AllowBackgroundWrites keeps a terminal with "stty tostop" from stopping a background job at its next line.
func AllowBackgroundWrites() { signal.Ignore(syscall.SIGTTOU) }

// NotifyReload relays the signal that asks for the config to be read again, SIGUSR1, until stop is called.
func NotifyReload(c chan<- os.Signal) (stop func()) {
	signal.Notify(c, syscall.SIGUSR1)
	return func() { signal.Stop(c) }
}
