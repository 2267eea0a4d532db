package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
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
	deviceGetAttribute func(value *int32, attribute, device int32) result
	deviceTotalMem     func(bytes *uint64, device int32) result
	ctxCreate          func(ctx *uintptr, flags uint32, device int32) result
	ctxDestroy         func(ctx uintptr) result
	ctxSetCurrent      func(ctx uintptr) result
	moduleLoadData     func(module *uintptr, image string) result
	moduleGetFunction  func(function *uintptr, module uintptr, name string) result
	funcSetAttribute   func(function uintptr, attribute, value int32) result
	occupancy          func(blocks *int32, function uintptr, threads int32, sharedBytes uintptr) result
	memAlloc           func(address *Address, bytes uintptr) result
	memFree            func(address Address) result
	memcpyHtoD         func(to Address, from *uint32, bytes uintptr) result
	memcpyDtoH         func(to *uint32, from Address, bytes uintptr) result
	memsetD32Async     func(at Address, value uint32, words uintptr, s Stream) result
	streamCreate       func(s *Stream, flags uint32) result
	streamSynchronize  func(s Stream) result
	launchKernel       func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, s Stream, parameters **byte, extra unsafe.Pointer) result
}

// Constants of cuda.h.
const (
	attributeMultiprocessors = 16
	attributeMajor           = 75
	attributeMinor           = 76
	attributeSharedOptIn     = 97

	functionDynamicShared = 8
	contextBlockingSync   = 4 // sleep while waiting, where the default spins on a core
	streamNonBlocking     = 1
)

func bind[F any](library uintptr, function *F, name string) error {
	address, err := findSymbol(library, name)
	if err != nil {
		return fmt.Errorf("the NVIDIA driver lacks %s: %w", name, err)
	}
	purego.RegisterFunc(function, address)
	return nil
}

func loadAPI() (*api, error) {
	library, err := openLibrary()
	if err != nil {
		return nil, err
	}
	a := &api{}
	return a, errors.Join(
		bind(library, &a.init, "cuInit"),
		bind(library, &a.getErrorName, "cuGetErrorName"),
		bind(library, &a.deviceGetCount, "cuDeviceGetCount"),
		bind(library, &a.deviceGet, "cuDeviceGet"),
		bind(library, &a.deviceGetName, "cuDeviceGetName"),
		bind(library, &a.deviceGetAttribute, "cuDeviceGetAttribute"),
		bind(library, &a.deviceTotalMem, "cuDeviceTotalMem_v2"),
		bind(library, &a.ctxCreate, "cuCtxCreate_v2"),
		bind(library, &a.ctxDestroy, "cuCtxDestroy_v2"),
		bind(library, &a.ctxSetCurrent, "cuCtxSetCurrent"),
		bind(library, &a.moduleLoadData, "cuModuleLoadData"),
		bind(library, &a.moduleGetFunction, "cuModuleGetFunction"),
		bind(library, &a.funcSetAttribute, "cuFuncSetAttribute"),
		bind(library, &a.occupancy, "cuOccupancyMaxActiveBlocksPerMultiprocessor"),
		bind(library, &a.memAlloc, "cuMemAlloc_v2"),
		bind(library, &a.memFree, "cuMemFree_v2"),
		bind(library, &a.memcpyHtoD, "cuMemcpyHtoD_v2"),
		bind(library, &a.memcpyDtoH, "cuMemcpyDtoH_v2"),
		bind(library, &a.memsetD32Async, "cuMemsetD32Async"),
		bind(library, &a.streamCreate, "cuStreamCreate"),
		bind(library, &a.streamSynchronize, "cuStreamSynchronize"),
		bind(library, &a.launchKernel, "cuLaunchKernel"),
	)
}

// check turns a failure into an error that says what was being done.
func (a *api) check(doing string, r result) error {
	if r == 0 {
		return nil
	}
	var name *byte
	a.getErrorName(r, &name) // leaves nil, and so no name, for a code that it does not know
	return fmt.Errorf("CUDA error %d %s while %s", r, goString(name), doing)
}
