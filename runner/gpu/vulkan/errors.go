package vulkan

import (
	"fmt"
	"strings"

	"github.com/raydiff/raydiff/runner/gpu"
	"github.com/raydiff/raydiff/runner/gpu/vulkan/vk"
)

func check(call string, r vk.Result) error {
	if r == vk.SUCCESS {
		return nil
	}
	return &gpu.Error{Call: call, Name: r.String(), Text: meaning(r)}
}

func meaning(r vk.Result) string {
	switch r {
	case vk.ERROR_DEVICE_LOST:
		return "the device was lost, as after a memory fault, a hang or a reset"
	case vk.ERROR_OUT_OF_HOST_MEMORY:
		return "the host is out of memory"
	case vk.ERROR_OUT_OF_DEVICE_MEMORY:
		return "the device is out of memory"
	case vk.ERROR_INITIALIZATION_FAILED:
		return "the driver could not set the object up"
	case vk.ERROR_INCOMPATIBLE_DRIVER:
		return "the loader found no driver that it can use"
	case vk.ERROR_LAYER_NOT_PRESENT:
		return "a layer that was asked for could not be loaded"
	case vk.ERROR_EXTENSION_NOT_PRESENT, vk.ERROR_FEATURE_NOT_PRESENT:
		return "the driver refuses something that it lists"
	case vk.ERROR_MEMORY_MAP_FAILED:
		return "the memory could not be mapped"
	case vk.ERROR_VALIDATION_FAILED_EXT:
		return "a validation layer stopped the call"
	case vk.ERROR_UNKNOWN:
		return "invalid input, or a failure inside the driver"
	}
	return ""
}

// check is the package's check, with what the driver knows of why a device was lost.
func (d *Device) check(call string, r vk.Result) error {
	if r == vk.ERROR_DEVICE_LOST && d.reportsFaults {
		if fault := d.fault(); fault != "" {
			return &gpu.Error{Call: call, Name: r.String(), Text: "the device was lost: " + fault}
		}
	}
	return check(call, r)
}

// fault describes a lost device's first bad access, from VK_EXT_device_fault.
func (d *Device) fault() string {
	var addresses [16]vk.DeviceFaultAddressInfoEXT
	counts := vk.DeviceFaultCountsEXT{SType: vk.STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT, AddressInfoCount: uint32(len(addresses))}
	info := vk.DeviceFaultInfoEXT{SType: vk.STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT, PAddressInfos: &addresses[0]}
	if r := d.vk.GetDeviceFaultInfoEXT(d.handle, &counts, &info); r != vk.SUCCESS && r != vk.INCOMPLETE {
		return ""
	}
	accesses := map[uint32]string{
		vk.DEVICE_FAULT_ADDRESS_TYPE_READ_INVALID_EXT:    "read",
		vk.DEVICE_FAULT_ADDRESS_TYPE_WRITE_INVALID_EXT:   "write",
		vk.DEVICE_FAULT_ADDRESS_TYPE_EXECUTE_INVALID_EXT: "execution",
	}
	description := gpu.String(info.Description[:])
	for _, a := range addresses {
		if access, ok := accesses[a.AddressType]; ok {
			return strings.TrimSuffix(fmt.Sprintf("invalid %s at %#x; %s", access, a.ReportedAddress, description), "; ")
		}
	}
	return description
}
