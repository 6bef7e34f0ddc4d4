package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const tableHead = `| job | raydiff | its CPU time | its memory | peer | peer's time | ratio | target | met |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
`

// timings are those of several runs of one command, or of one list of commands.
type timings struct {
	wall, cpu []time.Duration
	megabytes float64 // the most of any run
}

// run times commands, one after another. Tools exit with all sorts of codes
// when files differ, so the caller says which mean that one did not do its job.
func (t *timings) run(folder string, commands [][]string, broken func(code int) bool) error {
	var cpu time.Duration
	start := time.Now()
	for _, argv := range commands {
		var stderr bytes.Buffer
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Stderr = folder, &stderr
		var exit *exec.ExitError
		if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() < 0 || broken(exit.ExitCode())) {
			return fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		t.megabytes = max(t.megabytes, peakBytes(cmd.ProcessState)/1e6)
	}
	t.wall, t.cpu = append(t.wall, time.Since(start)), append(t.cpu, cpu)
	return nil
}

// median leaves out the first run, which fills the caches.
func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times[1:]))
	return sorted[len(sorted)/2].Seconds()
}

// measure takes turns between raydiff and the peer, so that both meet the same load, and returns the job's row.
func (j job) measure(folder, raydiff string, runs int) (string, error) {
	var ours, theirs timings
	limit := hostLimits[j.name].seconds
	peer, installed := "", false
	if len(j.peer) > 0 {
		_, err := exec.LookPath(j.peer[0][0])
		peer, installed = strings.TrimSuffix(filepath.Base(j.peer[0][0]), ".exe"), err == nil
	}
	for range runs + 1 {
		if err := ours.run(folder, [][]string{append([]string{raydiff}, j.args...)}, func(code int) bool { return code > 1 || limit > 0 }); err != nil {
			return "", err
		}
		if !installed {
			continue
		}
		if err := theirs.run(folder, j.peer, func(int) bool { return false }); err != nil {
			return "", err
		}
	}
	cells := []string{
		j.what, fmt.Sprintf("%.3f s", median(ours.wall)), fmt.Sprintf("%.3f s", median(ours.cpu)),
		fmt.Sprintf("%.0f MB", ours.megabytes), peer, "", "", "", "",
	}
	switch {
	case installed:
		ratio := median(ours.wall) / median(theirs.wall)
		cells[5], cells[6] = fmt.Sprintf("%.3f s", median(theirs.wall)), fmt.Sprintf("%.2f", ratio)
		cells[7], cells[8] = j.against(ratio, ours.megabytes)
	case peer != "":
		cells[5] = "not installed"
	case limit > 0:
		cells[7], cells[8] = fmt.Sprintf("%g s", limit), "yes"
		if median(ours.wall) > limit {
			cells[8] = "NO"
		}
	}
	return "| " + strings.Join(cells, " | ") + " |", nil
}

func (j job) against(ratio, megabytes float64) (target, met string) {
	if j.target == 0 {
		return "", ""
	}
	target, met = fmt.Sprint(j.target), "yes"
	if j.megabytes > 0 {
		target += fmt.Sprintf(", %.0f MB", j.megabytes)
	}
	if ratio > j.target || j.megabytes > 0 && megabytes > j.megabytes {
		met = "NO"
	}
	return target, met
}
