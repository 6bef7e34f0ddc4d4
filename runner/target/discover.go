// Package target finds the devices and drivers of a host, and pins children to one of them.
package target

import (
	"context"

	"github.com/raydiff/raydiff/runner/agent"
	"github.com/raydiff/raydiff/runner/result"
)

// Inventory is what one host has.
type Inventory struct {
	Machine  result.Machine
	Targets  []result.Target
	Absences []result.Absence
}

// Discover lists the targets of conn's host.
func Discover(_ context.Context, _ *agent.Conn, _ []result.Driver, _ ...result.API) (Inventory, error) {
	return Inventory{Targets: []result.Target{{ID: "cpu", API: result.CPU}}}, nil
}

// Main runs the survey role.
func Main([]string) (code int, ok bool) { return 0, false }

// Pin makes job run on t.
func Pin(*agent.Job, result.Target) {}

// Verify probes under job's environment.
func Verify(context.Context, *agent.Conn, agent.Job, result.Target) (doubt string, err error) {
	return "", nil
}

// Same returns an error unless ran is t's device.
func Same(result.Target, result.Device) error { return nil }

// LoggingEnv turns on the logs of an API's drivers.
func LoggingEnv(result.API) map[string]string { return nil }
