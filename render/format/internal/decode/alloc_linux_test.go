package decode

import (
	"strings"
	"testing"
)

func TestCheckSizeMindsTheAddressSpace(t *testing.T) {
	defer func(was func() uint64) { addressSpace = was }(addressSpace)
	addressSpace = func() uint64 { return 1 << 30 }
	if err := CheckSize(3840, 2160, 16); err != nil {
		t.Errorf("a 4K float frame: %v", err)
	}
	// One such image would fit, and two would not.
	if err := CheckSize(16384, 16384, 3); err == nil || !strings.Contains(err.Error(), "ulimit -v") {
		t.Errorf("16384x16384: %v", err)
	}
}
