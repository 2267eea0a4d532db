package execmem

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

func TestCodeIsExecutableAndNotWritable(t *testing.T) {
	c, err := New([]byte{0xc3})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(fmt.Sprintf(`(?m)^%x-\S+ r-xp`, &c.memory[0])).Match(maps) {
		t.Errorf("%p is not mapped to read and execute only:\n%s", &c.memory[0], maps)
	}
}
