package execmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapWritable(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

func address(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

func makeExecutable(memory []byte) error {
	var old uint32
	return windows.VirtualProtect(address(memory), uintptr(len(memory)), windows.PAGE_EXECUTE_READ, &old)
}

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

func flushInstructions(memory []byte) {
	_, _, _ = flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address(memory), uintptr(len(memory))) // fails only for a bad handle
}

func unmap(memory []byte) error { return windows.VirtualFree(address(memory), 0, windows.MEM_RELEASE) }
