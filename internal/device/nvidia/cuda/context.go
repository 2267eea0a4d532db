package cuda

import (
	"bytes"
	"cmp"
	"errors"
	"runtime"
	"time"
	"unsafe"
)

type context struct {
	*api
	handle  uintptr
	streams map[Stream]*stream
}

// A stream is the resources behind a Stream.
type stream struct {
	pinned *[FetchWords]uint32 // pinned host memory, for Fetch
	// Priority is a property of a stream, so high-priority kernels go to a second one. An event orders the two.
	highPriority Stream
	event        uintptr
}

// call runs a driver call with the context current, which is a property of the operating system's thread.
func (c *context) call(doing string, call func() result) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r := c.ctxSetCurrent(c.handle)
	if r == 0 {
		r = call()
	}
	return c.check(doing, r)
}

func (c *context) Load(image []byte, entry string, threads, sharedBytes int) (Function, error) {
	f := Function{Threads: threads, SharedBytes: sharedBytes}
	var resident int32
	err := c.call("loading a kernel", func() result {
		if r := cmp.Or(c.moduleLoadData(&f.Module, &image[0]), c.moduleGetFunction(&f.Handle, f.Module, entry)); r != 0 {
			return r
		}
		return cmp.Or(
			c.funcSetAttribute(f.Handle, functionDynamicShared, int32(sharedBytes)),
			c.occupancy(&resident, f.Handle, int32(threads), uintptr(sharedBytes)),
		)
	})
	f.ResidentBlocks = int(resident)
	if err == nil && resident == 0 {
		err = errors.New("a kernel's block does not fit on the card")
	}
	return f, err
}

func (c *context) PreferShared(f Function) error {
	const allPercent = 100
	return c.call("setting up a kernel", func() result { return c.funcSetAttribute(f.Handle, functionSharedCarveout, allPercent) })
}

// Compile uses the JIT linker, which compiles several modules in parallel. cuModuleLoadData would serialize them.
func (c *context) Compile(ptx string) (image []byte, err error) {
	err = c.call("compiling a kernel", func() result {
		var link, size uintptr
		var linked *byte
		if r := c.linkCreate(0, nil, nil, &link); r != 0 {
			return r
		}
		defer c.linkDestroy(link)
		r := cmp.Or(c.linkAddData(link, inputPTX, ptx, uintptr(len(ptx)+1), "adit", 0, nil, nil), c.linkComplete(link, &linked, &size))
		if r == 0 {
			image = bytes.Clone(unsafe.Slice(linked, size)) // the linker owns it
		}
		return r
	})
	return image, err
}

func (c *context) Unload(f Function) error {
	return c.call("unloading a kernel", func() result { return c.moduleUnload(f.Module) })
}

func (c *context) FreeBytes() (free uint64, err error) {
	var total uint64
	err = c.call("asking for free memory", func() result { return c.memGetInfo(&free, &total) })
	return free, err
}

func (c *context) Allocate(words int) (address Address, err error) {
	err = c.call("allocating memory", func() result { return c.memAlloc(&address, 4*uintptr(words)) })
	return address, err
}

func (c *context) Free(address Address) error {
	return c.call("freeing memory", func() result { return c.memFree(address) })
}

func (c *context) Write(to Address, words []uint32) error {
	// The copy returns once the words are staged, and goes on in the default stream.
	return c.call("writing memory", func() result {
		return cmp.Or(c.memcpyHtoD(to, &words[0], 4*uintptr(len(words))), c.streamSynchronize(0))
	})
}

func (c *context) Read(words []uint32, from Address) error {
	return c.call("reading memory", func() result { return c.memcpyDtoH(&words[0], from, 4*uintptr(len(words))) })
}

func (c *context) NewStream() (s Stream, err error) {
	own := &stream{}
	err = c.call("making a stream", func() result {
		return cmp.Or(c.streamCreate(&s, streamNonBlocking, 0), c.memAllocHost(&own.pinned, 4*FetchWords),
			c.streamCreate(&own.highPriority, streamNonBlocking, priorityHigh), c.eventCreate(&own.event, eventUntimed))
	})
	c.streams[s] = own
	return s, err
}

func (c *context) Fetch(s Stream, from Address, words int) ([]uint32, error) {
	pinned := c.streams[s].pinned[:words]
	return pinned, c.call("reading memory", func() result { return c.memcpyDtoHAsync(&pinned[0], from, 4*uintptr(words), s) })
}

func (c *context) Zero(s Stream, at Address, words int) error {
	return c.call("clearing memory", func() result { return c.memsetD32Async(at, 0, uintptr(words), s) })
}

func (c *context) Launch(s Stream, f Function, blocks int, parameter []byte) error {
	first := &parameter[0]
	var pin runtime.Pinner
	pin.Pin(first)
	defer pin.Unpin()
	return c.call("launching a kernel", func() result {
		return c.launchKernel(f.Handle, uint32(blocks), 1, 1, uint32(f.Threads), 1, 1, uint32(f.SharedBytes), s, &first, nil)
	})
}

func (c *context) LaunchHighPriority(s Stream, f Function, blocks int, parameter []byte) error {
	own := c.streams[s]
	follow := func(first, then Stream) error {
		return c.call("ordering kernels", func() result {
			return cmp.Or(c.eventRecord(own.event, first), c.streamWaitEvent(then, own.event, 0))
		})
	}
	return cmp.Or(follow(s, own.highPriority), c.Launch(own.highPriority, f, blocks, parameter), follow(own.highPriority, s))
}

func (c *context) Wait(s Stream) error {
	return c.call("running a kernel", func() result { return c.streamSynchronize(s) })
}

func (c *context) Poll(s Stream) error {
	return c.call("running a kernel", func() result {
		for {
			if r := c.streamQuery(s); r != errorNotReady {
				return r
			}
			nap(PollPeriod)
		}
	})
}

func (c *context) Time(s Stream, queue func() error) (time.Duration, error) {
	const doing = "timing a kernel"
	var start, end uintptr
	var milliseconds float32
	if err := c.call(doing, func() result {
		return cmp.Or(c.eventCreate(&start, 0), c.eventCreate(&end, 0), c.eventRecord(start, s))
	}); err != nil {
		return 0, err
	}
	err := cmp.Or(queue(), c.call(doing, func() result {
		return cmp.Or(c.eventRecord(end, s), c.streamSynchronize(s), c.eventElapsedTime(&milliseconds, start, end),
			c.eventDestroy(start), c.eventDestroy(end))
	}))
	return time.Duration(milliseconds * float32(time.Millisecond)), err
}

func (c *context) Close() error { return c.check("closing the card", c.ctxDestroy(c.handle)) }
