package cudatest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"adit/internal/device/nvidia/cuda"
)

const machineVariable = "ADIT_TEST_MACHINE"

// A Machine is a rig of emulated cards that several processes can use. Its state is a folder, with a subfolder per card.
type Machine string

// A Fault is injected into a card at its next launch. Any value that is not named here is the number of a CUDA error.
type Fault string

// The faults.
const (
	Hang       Fault = "hang"
	Crash      Fault = "crash" // of the process
	QueryFails Fault = "mute"  // the card fails a query of its properties
)

// NewMachine makes a machine with this many cards.
func NewMachine(t testing.TB, cards int) Machine {
	m := Machine(t.TempDir())
	for i := range cards {
		if err := os.Mkdir(m.path(i, ""), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

// Variable, in a process's environment, makes this its InheritedMachine.
func (m Machine) Variable() string { return machineVariable + "=" + string(m) }

// InheritedMachine is empty if the process was given none.
func InheritedMachine() Machine { return Machine(os.Getenv(machineVariable)) }

func (m Machine) path(card int, name string) string {
	return filepath.Join(string(m), strconv.Itoa(card), name)
}

// Once injects a fault into a card one time.
func (m Machine) Once(t testing.TB, card int, fault Fault) { m.arm(t, card, "once", fault) }

// Always injects a fault into a card in every process.
func (m Machine) Always(t testing.TB, card int, fault Fault) { m.arm(t, card, "always", fault) }

func (m Machine) arm(t testing.TB, card int, name string, fault Fault) {
	if err := os.WriteFile(m.path(card, name), []byte(fault), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (m Machine) read(card int, name string) string {
	text, _ := os.ReadFile(m.path(card, name)) // empty if there is none
	return string(text)
}

// Armed reports whether a fault from Once is still pending.
func (m Machine) Armed(card int) bool { return m.read(card, "once") != "" }

// Processes lists the IDs of the processes that have launched a kernel on a card.
func (m Machine) Processes(card int) (ids []int) {
	files, _ := filepath.Glob(m.path(card, "*.pid"))
	for _, file := range files {
		id, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(file), ".pid"))
		ids = append(ids, id)
	}
	return ids
}

// Cards stands in for cuda.Cards. A fatal error sticks to all the cards of the process.
func (m Machine) Cards() (cards []cuda.Card, _ error) {
	folders, err := os.ReadDir(string(m))
	if err != nil {
		return nil, cuda.ErrNoDriver
	}
	var sticky atomic.Pointer[cuda.Error]
	for i := range folders {
		card := NewCard(86, 99<<10)
		card.UUID = fmt.Sprint("GPU-", i)
		card.Fault = func() error { return m.launch(i, &sticky) }
		if Fault(m.read(i, "always")) == QueryFails {
			card.Properties = cuda.Properties{Fault: "CUDA error 999 while asking about the card"}
		}
		if visible := os.Getenv("CUDA_VISIBLE_DEVICES"); !strings.HasPrefix(visible, "GPU-") || visible == card.UUID {
			cards = append(cards, card)
		}
	}
	return cards, nil
}

func (m Machine) launch(card int, sticky *atomic.Pointer[cuda.Error]) error {
	time.Sleep(10 * time.Millisecond) // keeps ranges small, and so the emulator off the processors
	_ = os.WriteFile(m.path(card, fmt.Sprint(os.Getpid(), ".pid")), nil, 0o600)
	fault := Fault(m.read(card, "always"))
	if once := m.read(card, "once"); once != "" && os.Remove(m.path(card, "once")) == nil {
		fault = Fault(once)
	}
	switch fault {
	case "":
	case Hang:
		time.Sleep(time.Hour)
	case Crash:
		fmt.Fprintln(os.Stderr, "SIGSEGV: segmentation violation\nand its trace")
		os.Exit(2)
	default:
		code, _ := strconv.Atoi(string(fault))
		err := cuda.Error{Code: code, Name: "EMULATED", Doing: "running a kernel"}
		if !err.Fatal() {
			return err
		}
		sticky.Store(&err)
	}
	if err := sticky.Load(); err != nil {
		return *err
	}
	return nil
}
