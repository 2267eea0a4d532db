package device_test

import (
	"strings"
	"testing"

	"adit/internal/device"
	"adit/internal/device/devicetest"
)

// scrypt:6 has known hashes, and scrypt:2 has none.
func TestAProgramWithoutScansIsStillTested(t *testing.T) {
	for _, name := range []string{"scrypt:6", "scrypt:2"} {
		for want, tamper := range map[string]func(device.Range, []uint32) ([]uint32, error){
			"":                   nil,
			"missed nonce":       func(device.Range, []uint32) ([]uint32, error) { return nil, nil },
			"is not a known hit": func(r device.Range, _ []uint32) ([]uint32, error) { return []uint32{r.First}, nil },
		} {
			_, err := device.Open(t.Context(), &devicetest.Fake{Rate: 1e6, Find: devicetest.Hash, Tamper: tamper}, devicetest.Chain(t, name))
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", name, err, want)
			}
		}
	}
}
