package device

import "strconv"

// String is the device's label, name and detail.
func (i Info) String() string { return i.Label() + ": " + i.Name + " (" + i.Detail + ")" }

// Label is how log lines name the device: "GPU #0" or "CPU".
func (i Info) Label() string {
	if i.Kind == CPU {
		return "CPU"
	}
	return "GPU #" + i.ID()
}

// ID is how -d names the device: "0" or "cpu".
func (i Info) ID() string {
	if i.Kind == CPU {
		return "cpu"
	}
	return strconv.Itoa(i.Index)
}
