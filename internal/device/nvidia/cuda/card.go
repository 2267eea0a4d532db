package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"adit/internal/device/nvidia/dynlib"
)

// Cards starts the driver and lists its cards, in CUDA's order. One that fails a query keeps its index.
func Cards() ([]Card, error) {
	a, err := loadAPI()
	if err != nil {
		return nil, err
	}
	return a.cards()
}

func (a *api) cards() ([]Card, error) {
	var count int32
	if err := a.check("starting the NVIDIA driver", cmp.Or(a.init(0), a.deviceGetCount(&count))); err != nil {
		return nil, err
	}
	cards := make([]Card, count)
	for i := range cards {
		cards[i] = a.describe(int32(i))
	}
	return cards, nil
}

type card struct {
	*api
	device     int32
	properties Properties
}

func (a *api) describe(ordinal int32) *card {
	c := &card{api: a}
	var name, address [256]byte
	var uuid [16]byte
	var major, minor, multiprocessors, shared, clock, memoryClock, driver int32
	if c.noteFault(a.deviceGet(&c.device, ordinal)) {
		return c // other queries would describe the first card
	}
	r := cmp.Or(
		a.deviceGetUUID(&uuid, c.device),
		a.deviceGetName(&name[0], int32(len(name)-1), c.device),
		a.deviceGetPCIBusID(&address[0], int32(len(address)-1), c.device),
		a.deviceGetAttribute(&clock, attributeClockKHz, c.device),
		a.deviceGetAttribute(&memoryClock, attributeMemoryClockKHz, c.device),
		a.deviceGetAttribute(&major, attributeMajor, c.device),
		a.deviceGetAttribute(&minor, attributeMinor, c.device),
		a.deviceGetAttribute(&multiprocessors, attributeMultiprocessors, c.device),
		a.deviceGetAttribute(&shared, attributeSharedOptIn, c.device),
		a.deviceTotalMem(&c.properties.MemoryBytes, c.device),
		a.driverGetVersion(&driver),
	)
	c.properties.Name = dynlib.String(&name[0])
	c.properties.PCIAddress = dynlib.String(&address[0])
	c.properties.ClockMHz, c.properties.MemoryClockMHz = int(clock/1000), int(memoryClock/1000)
	c.properties.SM, c.properties.Driver = int(10*major+minor), int(driver)
	c.properties.Multiprocessors, c.properties.SharedBytes = int(multiprocessors), int(shared)
	c.properties.UUID = fmt.Sprintf("GPU-%x-%x-%x-%x-%x", uuid[:4], uuid[4:6], uuid[6:8], uuid[8:10], uuid[10:])
	c.noteFault(r)
	return c
}

func (c *card) noteFault(r result) bool {
	if err := c.check("asking about the card", r); err != nil {
		c.properties.Fault = err.Error()
	}
	return r != 0
}

func (c *card) Describe() Properties { return c.properties }

func (c *card) Open() (Context, error) {
	if c.properties.Fault != "" {
		return nil, errors.New(c.properties.Fault)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx := &context{api: c.api, streams: map[Stream]*stream{}}
	if err := c.check("opening the card", c.ctxCreate(&ctx.handle, contextBlockingSync, c.device)); err != nil {
		return nil, err
	}
	return ctx, nil
}
