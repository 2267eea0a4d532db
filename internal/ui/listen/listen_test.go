package listen

import (
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/report"
)

func TestATakenPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		log := report.NewLog(&text, slog.LevelInfo)
		first := Open(t.Context(), "API", netip.MustParseAddrPort("127.0.0.1:0"), 0, log)
		taken := first.Addr().(*net.TCPAddr).AddrPort()

		spare := Open(t.Context(), "API", taken, 100, log)
		defer spare.Close()
		if above := spare.Addr().(*net.TCPAddr).Port - int(taken.Port()); above < 1 || above > 100 {
			t.Errorf("the spare port is %d above", above)
		}

		began := time.Now()
		if Open(t.Context(), "API", taken, 0, log) != nil || time.Since(began) != time.Minute || !strings.Contains(text.String(), "Mining on with no API") {
			t.Errorf("after %v:\n%s", time.Since(began), text.String())
		}

		time.AfterFunc(5500*time.Millisecond, func() { first.Close() })
		freed := Open(t.Context(), "API", taken, 0, log)
		if freed == nil {
			t.Fatal("a port that came free was not taken")
		}
		freed.Close()
	})
}
