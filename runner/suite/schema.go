package suite

// The types in this file are the suite file's grammar, for reading and for writing.

type document struct {
	Name          string          `toml:"name,omitempty"`
	Drivers       []driverTable   `toml:"driver,omitempty"`
	Hosts         []hostTable     `toml:"host,omitempty"`
	Variants      []variantTable  `toml:"variant,omitempty"`
	Workloads     []workloadTable `toml:"workload,omitempty"`
	KnownFailures []markTable     `toml:"known_failure,omitempty"`
	KnownFlakes   []markTable     `toml:"known_flake,omitempty"`
	Skips         []markTable     `toml:"skip,omitempty"`
}

// oneOrMore is a list of strings that may be written as a single string.
type oneOrMore []string

// duration is written as Go writes one, "1m30s", or as a number of seconds.
type duration string

type driverTable struct {
	Name   string            `toml:"name"`
	Host   string            `toml:"host,omitempty"`
	Prefix string            `toml:"prefix,omitempty"`
	OpenCL string            `toml:"opencl,omitempty"`
	Vulkan string            `toml:"vulkan,omitempty"`
	GL     string            `toml:"gl,omitempty"`
	Env    map[string]string `toml:"env,omitempty,inline"`
}

type hostTable struct {
	Name       string      `toml:"name"`
	SSH        string      `toml:"ssh,omitempty"`
	SSHOptions []string    `toml:"ssh_options,omitempty"`
	Setup      oneOrMore   `toml:"setup,omitempty"`
	Slurm      *slurmTable `toml:"slurm,omitempty,inline"`
}

type slurmTable struct {
	Partition   string   `toml:"partition,omitempty"`
	Account     string   `toml:"account,omitempty"`
	GPUs        word     `toml:"gpus,omitempty"`
	Time        word     `toml:"time,omitempty"`
	Allocations int      `toml:"allocations,omitempty"`
	Options     []string `toml:"options,omitempty"`
}

// word is a string that may be written as a bare integer.
type word string

type variantTable struct {
	Name    string            `toml:"name"`
	Options []string          `toml:"options"` // for every API that has no list of its own
	CPU     []string          `toml:"cpu"`
	OpenCL  []string          `toml:"opencl"`
	CUDA    []string          `toml:"cuda"`
	HIP     []string          `toml:"hip"`
	Vulkan  []string          `toml:"vulkan"`
	GL      []string          `toml:"gl"`
	ZE      []string          `toml:"levelzero"`
	Env     map[string]string `toml:"env"`
}

type workloadTable struct {
	Name       string            `toml:"name"`
	API        oneOrMore         `toml:"api,omitempty"`
	Builtin    string            `toml:"builtin,omitempty"`
	Kernel     string            `toml:"kernel,omitempty"`
	Command    []string          `toml:"command,omitempty"`
	Summary    string            `toml:"summary,omitempty"`
	Width      int               `toml:"width,omitempty"`
	Height     int               `toml:"height,omitempty"`
	Samples    int               `toml:"samples,omitempty"`
	Seed       int               `toml:"seed,omitempty"`
	Build      []string          `toml:"build,omitempty"`
	Inputs     oneOrMore         `toml:"inputs,omitempty"`
	Dir        string            `toml:"dir,omitempty"`
	GoogleTest bool              `toml:"googletest,omitempty"`
	Env        map[string]string `toml:"env,omitempty,inline"`
	Timeout    duration          `toml:"timeout,omitempty"`
	Optional   bool              `toml:"optional,omitempty"`
	Variants   oneOrMore         `toml:"variants,omitempty"`
	Expect     *expectTable      `toml:"expect,omitempty,inline"`
	Outputs    []outputTable     `toml:"output,omitempty"`
}

type expectTable struct {
	Exit     int       `toml:"exit,omitempty"`
	Failure  bool      `toml:"failure,omitempty"`
	SkipExit *int      `toml:"skip_exit,omitempty"`
	Pass     oneOrMore `toml:"pass,omitempty"`
	Fail     oneOrMore `toml:"fail,omitempty"`
	Skip     oneOrMore `toml:"skip,omitempty"`
}

type outputTable struct {
	File            string               `toml:"file,omitempty"`
	Stream          string               `toml:"stream,omitempty"`
	Reference       oneOrMore            `toml:"reference,omitempty"`
	ReferenceTarget string               `toml:"reference_target,omitempty"`
	ReferenceRun    string               `toml:"reference_run,omitempty"`
	References      map[string]oneOrMore `toml:"references,omitempty,inline"`
	toleranceKeys
	Raw         *rawTable             `toml:"raw,omitempty,inline"`
	Noisy       bool                  `toml:"noisy,omitempty"`
	AllowShare  float64               `toml:"allow_share,omitempty"`
	Ties        float64               `toml:"ties,omitempty"`
	Bounds      bool                  `toml:"bounds,omitempty"`
	Mostly      *mostlyTable          `toml:"mostly,omitempty,inline"`
	MaxFlip     *float64              `toml:"max_flip,omitempty"`
	Ignore      [][]int               `toml:"ignore,omitempty"`
	Mask        string                `toml:"mask,omitempty"`
	Channels    oneOrMore             `toml:"channels,omitempty"`
	Flip        bool                  `toml:"flip,omitempty"`
	SSIM        bool                  `toml:"ssim,omitempty"`
	PPD         float64               `toml:"ppd,omitempty"`
	Fields      map[string]fieldTable `toml:"fields,omitempty,inline"`
	IgnoreLines oneOrMore             `toml:"ignore_lines,omitempty"`
	Float32     bool                  `toml:"float32,omitempty"`
}

type toleranceKeys struct {
	Exact bool     `toml:"exact,omitempty"`
	Abs   *float64 `toml:"abs,omitempty"`
	Rel   *float64 `toml:"rel,omitempty"`
	ULP   *int     `toml:"ulp,omitempty"`
}

type fieldTable struct {
	toleranceKeys
	Unjudged bool `toml:"unjudged,omitempty"`
}

type mostlyTable struct {
	Abs   float64 `toml:"abs"`
	Share float64 `toml:"share"`
}

type rawTable struct {
	Type      string `toml:"type"`
	Shape     []int  `toml:"shape,omitempty"`
	BigEndian bool   `toml:"big_endian,omitempty"`
	Image     bool   `toml:"image,omitempty"`
}

type markTable struct {
	Workload string    `toml:"workload,omitempty"`
	Target   string    `toml:"target,omitempty"`
	Device   string    `toml:"device,omitempty"`
	Variant  string    `toml:"variant,omitempty"`
	Version  word      `toml:"version,omitempty"`
	Kind     oneOrMore `toml:"kind,omitempty"`
	Reason   string    `toml:"reason"`
	Link     string    `toml:"link,omitempty"`
}
