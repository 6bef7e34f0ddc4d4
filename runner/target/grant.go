package target

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/raydiff/raydiff/runner/result"
)

// grant is the share of a node's GPUs that Slurm gave to the job that the agent runs in.
type grant struct {
	// Cards holds, for each vendor's variable, the list that Slurm put in it.
	Cards map[string]string
	Count int
	// WholeNode is set when the job has every core, so that no other job can be using a card.
	WholeNode bool
}

// readGrant returns nil outside a job.
func readGrant(nodeCores int) *grant {
	if os.Getenv("SLURM_JOB_ID") == "" {
		return nil
	}
	g := &grant{Cards: map[string]string{}}
	for name, cards := range map[string]string{
		cudaDevices: os.Getenv(cudaDevices),
		rocmDevices: cmp.Or(os.Getenv(rocmDevices), os.Getenv("HIP_VISIBLE_DEVICES"), os.Getenv(cudaDevices)),
		zeDevices:   os.Getenv(zeDevices),
	} {
		if cards != "" && cards != "NoDevFiles" {
			g.Cards[name] = cards
		}
	}
	g.Count, _ = strconv.Atoi(os.Getenv("SLURM_GPUS_ON_NODE"))
	cores, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE"))
	g.WholeNode = cores >= nodeCores && nodeCores > 0
	return g
}

// apply keeps the grant in force under an install's own variables, which Pin would otherwise clear.
func (g *grant) apply(in *install) {
	stack := in.stack()
	if cards, ok := g.Cards[stack]; ok {
		in.Env, in.Granted = with(in.Env, map[string]string{stack: cards}), true
		if stack == cudaDevices {
			in.Env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID" // as Slurm counts
		}
	} else if stack == "" && in.API == result.OpenCL {
		in.Env = with(in.Env, g.Cards) // PoCL has back ends for CUDA and Level Zero
	}
}

// restrict drops the cards that the job can see but was not given: Vulkan and
// OpenGL obey none of Slurm's variables. granted are the targets that obeyed them.
func (g *grant) restrict(inv *Inventory, granted []result.Target) {
	visible, allowed := map[string]bool{}, map[string]bool{cpuCard: true}
	for _, t := range inv.Targets {
		if t.Card != cpuCard {
			visible[t.Card] = true
		}
		if slices.ContainsFunc(granted, func(o result.Target) bool { return o.ID == t.ID }) {
			allowed[t.Card] = true
		}
	}
	// Where a cgroup hides the other cards, all that is visible was granted.
	if len(visible) <= g.Count || g.WholeNode && g.Count == 0 && len(g.Cards) == 0 {
		return
	}
	inv.Targets = slices.DeleteFunc(inv.Targets, func(t result.Target) bool {
		if !allowed[t.Card] {
			inv.Absences = append(inv.Absences, result.Absence{
				API: t.API, Reason: fmt.Sprintf("%s at %s was not granted to this job by Slurm", t.Name, t.Card),
				Advice: "ask for it with gpus in the host's slurm table, or with --gpus where you start the job yourself",
			})
		}
		return !allowed[t.Card]
	})
	renumber(inv.Targets)
}

// renumber closes the gaps in ids, so that every allocation calls its first card 0.
func renumber(targets []result.Target) {
	next := map[string]int{}
	for i, t := range targets {
		if driver, _ := path.Split(t.ID); driver != "" {
			targets[i].ID = driver + strconv.Itoa(next[driver])
			next[driver]++
		}
	}
}
