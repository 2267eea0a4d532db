package process

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// detachedAttributes hands on the priority too, which a child would not inherit if it is raised.
func detachedAttributes() *syscall.SysProcAttr {
	priority, _ := windows.GetPriorityClass(windows.CurrentProcess()) // 0 leaves the default
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP | priority}
}

// SetPriority takes a level of ccminer's --cpu-priority, from 1 to 5. None is real time, which would starve the system.
func SetPriority(level int) error {
	return windows.SetPriorityClass(windows.CurrentProcess(), [...]uint32{
		1: windows.BELOW_NORMAL_PRIORITY_CLASS,
		2: windows.NORMAL_PRIORITY_CLASS,
		3: windows.ABOVE_NORMAL_PRIORITY_CLASS,
		4: windows.HIGH_PRIORITY_CLASS,
		5: windows.HIGH_PRIORITY_CLASS,
	}[level])
}

// SetAffinity keeps the process on the processors whose bits are set.
func SetAffinity(mask uint64) error {
	set := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetProcessAffinityMask")
	if ok, _, err := set.Call(uintptr(windows.CurrentProcess()), uintptr(mask)); ok == 0 {
		return err
	}
	return nil
}

// OwnsTerminal is true for any console, since Windows has no jobs in the background.
func OwnsTerminal(terminal *os.File) bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Handle(terminal.Fd()), &mode) == nil
}

// AllowBackgroundWrites has nothing to do where there is no job control.
func AllowBackgroundWrites() {}

// NotifyReload relays nothing, since Windows has no such signal.
func NotifyReload(chan<- os.Signal) (stop func()) { return func() {} }
