package cuda

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"adit/internal/device/nvidia/dynlib"
)

// A result is a CUresult.
type result int32

// api holds the driver's functions, named as in cuda.h less the prefix.
type api struct {
	init               func(flags uint32) result
	getErrorName       func(r result, name **byte) result
	deviceGetCount     func(count *int32) result
	deviceGet          func(device *int32, ordinal int32) result
	deviceGetName      func(name *byte, size, device int32) result
	deviceGetPCIBusID  func(address *byte, size, device int32) result
	deviceGetUUID      func(uuid *[16]byte, device int32) result
	deviceGetAttribute func(value *int32, attribute, device int32) result
	deviceTotalMem     func(bytes *uint64, device int32) result
	ctxCreate          func(ctx *uintptr, flags uint32, device int32) result
	ctxDestroy         func(ctx uintptr) result
	ctxSetCurrent      func(ctx uintptr) result
	linkCreate         func(options uint32, keys *int32, values *uintptr, link *uintptr) result
	linkAddData        func(link uintptr, kind int32, data string, size uintptr, name string, options uint32, keys *int32, values *uintptr) result
	linkComplete       func(link uintptr, image **byte, size *uintptr) result
	linkDestroy        func(link uintptr) result
	moduleLoadData     func(module *uintptr, image *byte) result
	moduleUnload       func(module uintptr) result
	moduleGetFunction  func(function *uintptr, module uintptr, name string) result
	funcSetAttribute   func(function uintptr, attribute, value int32) result
	occupancy          func(blocks *int32, function uintptr, threads int32, sharedBytes uintptr) result
	memGetInfo         func(free, total *uint64) result
	memAlloc           func(address *Address, bytes uintptr) result
	memFree            func(address Address) result
	memcpyHtoD         func(to Address, from *uint32, bytes uintptr) result
	memcpyDtoH         func(to *uint32, from Address, bytes uintptr) result
	memAllocHost       func(words **[FetchWords]uint32, bytes uintptr) result
	memcpyDtoHAsync    func(to *uint32, from Address, bytes uintptr, s Stream) result
	streamQuery        func(s Stream) result
	memsetD32Async     func(at Address, value uint32, words uintptr, s Stream) result
	streamCreate       func(s *Stream, flags uint32, priority int32) result
	streamWaitEvent    func(s Stream, event uintptr, flags uint32) result
	streamSynchronize  func(s Stream) result
	eventCreate        func(event *uintptr, flags uint32) result
	eventDestroy       func(event uintptr) result
	eventRecord        func(event uintptr, s Stream) result
	eventElapsedTime   func(milliseconds *float32, start, end uintptr) result
	launchKernel       func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, s Stream, parameters **byte, extra unsafe.Pointer) result
}

// Constants of cuda.h.
const (
	attributeClockKHz        = 13
	attributeMultiprocessors = 16
	attributeMemoryClockKHz  = 36
	attributeMajor           = 75
	attributeMinor           = 76
	attributeSharedOptIn     = 97

	errorNotReady          = 600
	inputPTX               = 1
	functionDynamicShared  = 8
	functionSharedCarveout = 9
	contextBlockingSync    = 4 // sleep while waiting, where the default spins on a core
	streamNonBlocking      = 1
	eventUntimed           = 2
	priorityHigh           = -1 // a stream priority: the default is 0, and lower comes first
)

func loadAPI() (*api, error) {
	library, err := dynlib.Open("libcuda.so.1", "nvcuda.dll")
	if err != nil {
		// A kernel module without its library, as in a container that was not given it, is a broken driver.
		if _, moduleErr := os.Stat("/proc/driver/nvidia"); moduleErr != nil && errors.Is(err, dynlib.ErrNotFound) {
			return nil, ErrNoDriver
		}
		return nil, fmt.Errorf("the NVIDIA driver is incomplete: %w", err)
	}
	a := &api{}
	return a, errors.Join(
		dynlib.Bind(library, &a.init, "cuInit"),
		dynlib.Bind(library, &a.getErrorName, "cuGetErrorName"),
		dynlib.Bind(library, &a.deviceGetCount, "cuDeviceGetCount"),
		dynlib.Bind(library, &a.deviceGet, "cuDeviceGet"),
		dynlib.Bind(library, &a.deviceGetName, "cuDeviceGetName"),
		dynlib.Bind(library, &a.deviceGetPCIBusID, "cuDeviceGetPCIBusId"),
		dynlib.Bind(library, &a.deviceGetUUID, "cuDeviceGetUuid"),
		dynlib.Bind(library, &a.deviceGetAttribute, "cuDeviceGetAttribute"),
		dynlib.Bind(library, &a.deviceTotalMem, "cuDeviceTotalMem_v2"),
		dynlib.Bind(library, &a.ctxCreate, "cuCtxCreate_v2"),
		dynlib.Bind(library, &a.ctxDestroy, "cuCtxDestroy_v2"),
		dynlib.Bind(library, &a.ctxSetCurrent, "cuCtxSetCurrent"),
		dynlib.Bind(library, &a.linkCreate, "cuLinkCreate_v2"),
		dynlib.Bind(library, &a.linkAddData, "cuLinkAddData_v2"),
		dynlib.Bind(library, &a.linkComplete, "cuLinkComplete"),
		dynlib.Bind(library, &a.linkDestroy, "cuLinkDestroy"),
		dynlib.Bind(library, &a.moduleLoadData, "cuModuleLoadData"),
		dynlib.Bind(library, &a.moduleUnload, "cuModuleUnload"),
		dynlib.Bind(library, &a.moduleGetFunction, "cuModuleGetFunction"),
		dynlib.Bind(library, &a.funcSetAttribute, "cuFuncSetAttribute"),
		dynlib.Bind(library, &a.occupancy, "cuOccupancyMaxActiveBlocksPerMultiprocessor"),
		dynlib.Bind(library, &a.memGetInfo, "cuMemGetInfo_v2"),
		dynlib.Bind(library, &a.memAlloc, "cuMemAlloc_v2"),
		dynlib.Bind(library, &a.memFree, "cuMemFree_v2"),
		dynlib.Bind(library, &a.memcpyHtoD, "cuMemcpyHtoD_v2"),
		dynlib.Bind(library, &a.memcpyDtoH, "cuMemcpyDtoH_v2"),
		dynlib.Bind(library, &a.memAllocHost, "cuMemAllocHost_v2"),
		dynlib.Bind(library, &a.memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2"),
		dynlib.Bind(library, &a.streamQuery, "cuStreamQuery"),
		dynlib.Bind(library, &a.memsetD32Async, "cuMemsetD32Async"),
		dynlib.Bind(library, &a.streamCreate, "cuStreamCreateWithPriority"),
		dynlib.Bind(library, &a.streamWaitEvent, "cuStreamWaitEvent"),
		dynlib.Bind(library, &a.streamSynchronize, "cuStreamSynchronize"),
		dynlib.Bind(library, &a.eventCreate, "cuEventCreate"),
		dynlib.Bind(library, &a.eventDestroy, "cuEventDestroy_v2"),
		dynlib.Bind(library, &a.eventRecord, "cuEventRecord"),
		dynlib.Bind(library, &a.eventElapsedTime, "cuEventElapsedTime"),
		dynlib.Bind(library, &a.launchKernel, "cuLaunchKernel"),
	)
}

// check turns a failure into an error that says what was being done.
func (a *api) check(doing string, r result) error {
	if r == 0 {
		return nil
	}
	var name *byte
	a.getErrorName(r, &name) // leaves nil, and so no name, for a code that it does not know
	return Error{int(r), dynlib.String(name), doing}
}
