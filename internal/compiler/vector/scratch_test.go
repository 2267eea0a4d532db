package vector

import (
	"strings"
	"testing"
)

func TestRefusedScratchNamesItsSize(t *testing.T) {
	var scratch Scratch
	if err := scratch.Reserve(1 << 50); err == nil || !strings.Contains(err.Error(), "1073741824 MiB") {
		t.Errorf("more than any address space gave %v", err)
	}
}
