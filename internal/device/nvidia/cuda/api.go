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

// api holds the driver's functions.
type api struct {
	init               func(flags uint32) result                                                                                                                         `c:"cuInit"`
	getErrorName       func(r result, name **byte) result                                                                                                                `c:"cuGetErrorName"`
	driverGetVersion   func(version *int32) result                                                                                                                       `c:"cuDriverGetVersion"`
	deviceGetCount     func(count *int32) result                                                                                                                         `c:"cuDeviceGetCount"`
	deviceGet          func(device *int32, ordinal int32) result                                                                                                         `c:"cuDeviceGet"`
	deviceGetName      func(name *byte, size, device int32) result                                                                                                       `c:"cuDeviceGetName"`
	deviceGetPCIBusID  func(address *byte, size, device int32) result                                                                                                    `c:"cuDeviceGetPCIBusId"`
	deviceGetUUID      func(uuid *[16]byte, device int32) result                                                                                                         `c:"cuDeviceGetUuid"`
	deviceGetAttribute func(value *int32, attribute, device int32) result                                                                                                `c:"cuDeviceGetAttribute"`
	deviceTotalMem     func(bytes *uint64, device int32) result                                                                                                          `c:"cuDeviceTotalMem_v2"`
	ctxCreate          func(ctx *uintptr, flags uint32, device int32) result                                                                                             `c:"cuCtxCreate_v2"`
	ctxDestroy         func(ctx uintptr) result                                                                                                                          `c:"cuCtxDestroy_v2"`
	ctxSetCurrent      func(ctx uintptr) result                                                                                                                          `c:"cuCtxSetCurrent"`
	linkCreate         func(options uint32, keys *int32, values *uintptr, link *uintptr) result                                                                          `c:"cuLinkCreate_v2"`
	linkAddData        func(link uintptr, kind int32, data string, size uintptr, name string, options uint32, keys *int32, values *uintptr) result                       `c:"cuLinkAddData_v2"`
	linkComplete       func(link uintptr, image **byte, size *uintptr) result                                                                                            `c:"cuLinkComplete"`
	linkDestroy        func(link uintptr) result                                                                                                                         `c:"cuLinkDestroy"`
	moduleLoadData     func(module *uintptr, image *byte) result                                                                                                         `c:"cuModuleLoadData"`
	moduleUnload       func(module uintptr) result                                                                                                                       `c:"cuModuleUnload"`
	moduleGetFunction  func(function *uintptr, module uintptr, name string) result                                                                                       `c:"cuModuleGetFunction"`
	funcSetAttribute   func(function uintptr, attribute, value int32) result                                                                                             `c:"cuFuncSetAttribute"`
	occupancy          func(blocks *int32, function uintptr, threads int32, sharedBytes uintptr) result                                                                  `c:"cuOccupancyMaxActiveBlocksPerMultiprocessor"`
	memGetInfo         func(free, total *uint64) result                                                                                                                  `c:"cuMemGetInfo_v2"`
	memAlloc           func(address *Address, bytes uintptr) result                                                                                                      `c:"cuMemAlloc_v2"`
	memFree            func(address Address) result                                                                                                                      `c:"cuMemFree_v2"`
	memcpyHtoD         func(to Address, from *uint32, bytes uintptr) result                                                                                              `c:"cuMemcpyHtoD_v2"`
	memcpyDtoH         func(to *uint32, from Address, bytes uintptr) result                                                                                              `c:"cuMemcpyDtoH_v2"`
	memAllocHost       func(words **[FetchWords]uint32, bytes uintptr) result                                                                                            `c:"cuMemAllocHost_v2"`
	memcpyDtoHAsync    func(to *uint32, from Address, bytes uintptr, s Stream) result                                                                                    `c:"cuMemcpyDtoHAsync_v2"`
	streamQuery        func(s Stream) result                                                                                                                             `c:"cuStreamQuery"`
	memsetD32Async     func(at Address, value uint32, words uintptr, s Stream) result                                                                                    `c:"cuMemsetD32Async"`
	streamCreate       func(s *Stream, flags uint32, priority int32) result                                                                                              `c:"cuStreamCreateWithPriority"`
	streamWaitEvent    func(s Stream, event uintptr, flags uint32) result                                                                                                `c:"cuStreamWaitEvent"`
	streamSynchronize  func(s Stream) result                                                                                                                             `c:"cuStreamSynchronize"`
	eventCreate        func(event *uintptr, flags uint32) result                                                                                                         `c:"cuEventCreate"`
	eventDestroy       func(event uintptr) result                                                                                                                        `c:"cuEventDestroy_v2"`
	eventRecord        func(event uintptr, s Stream) result                                                                                                              `c:"cuEventRecord"`
	eventElapsedTime   func(milliseconds *float32, start, end uintptr) result                                                                                            `c:"cuEventElapsedTime"`
	launchKernel       func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, s Stream, parameters **byte, extra unsafe.Pointer) result `c:"cuLaunchKernel"`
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
	return a, dynlib.BindAll(library, a)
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
