package cuda

import (
	"strings"
	"testing"
	"unsafe"
)

// threeCards is a driver whose second card fails one query.
func threeCards(failing string) *api {
	answer := func(query string, device int32) result {
		if query == failing && device == 1 {
			return 999
		}
		return 0
	}
	return &api{
		init:             func(uint32) result { return 0 },
		getErrorName:     func(result, **byte) result { return 0 },
		driverGetVersion: func(*int32) result { return 0 },
		deviceGetCount:   func(count *int32) result { *count = 3; return 0 },
		deviceGet:        func(device *int32, ordinal int32) result { *device = ordinal; return answer("handle", ordinal) },
		deviceGetName: func(name *byte, size, device int32) result {
			copy(unsafe.Slice(name, size), "GTX 1070")
			return answer("name", device)
		},
		deviceGetUUID: func(uuid *[16]byte, device int32) result {
			copy(uuid[:], "\x89\x32\xf9\x37\xd7\x2c\x41\x06\xc1\x2f\x20\xbd\x9f\xae\xd9\xf6")
			return answer("UUID", device)
		},
		deviceGetPCIBusID:  func(_ *byte, _, device int32) result { return answer("address", device) },
		deviceGetAttribute: func(_ *int32, _, device int32) result { return answer("attribute", device) },
		deviceTotalMem:     func(_ *uint64, device int32) result { return answer("memory", device) },
	}
}

func TestACardThatFailsAQueryKeepsItsPlace(t *testing.T) {
	for _, query := range []string{"handle", "name", "UUID", "address", "attribute", "memory"} {
		cards, err := threeCards(query).cards()
		if err != nil || len(cards) != 3 {
			t.Fatalf("%s: %d cards, %v", query, len(cards), err)
		}
		if _, err := cards[1].Open(); err == nil || !strings.Contains(err.Error(), "CUDA error 999") {
			t.Errorf("%s: the card opens with %v", query, err)
		}
		if p := cards[2].Describe(); p.Fault != "" || p.Name != "GTX 1070" || p.UUID != "GPU-8932f937-d72c-4106-c12f-20bd9faed9f6" {
			t.Errorf("%s: its neighbour is %+v", query, p)
		}
	}
}
