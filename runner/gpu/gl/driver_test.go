package gl_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/raydiff/raydiff/runner/gpu/software"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/worker"
	"github.com/raydiff/raydiff/runner/worker/workertest"
)

func TestMain(m *testing.M) { workertest.Main(m) }

func TestBuiltinsPassOnLlvmpipe(t *testing.T) {
	small := result.Params{Width: 96, Height: 54, Samples: 3}
	for name, params := range map[string]result.Params{"spheres": small, "cornell": small, "math": {}, "raster": small} {
		t.Run(name, func(t *testing.T) {
			w := result.Workload{Builtin: name, Params: params}
			a := workertest.Run(t, worker.Job{API: result.GL, Workload: w}, nil, software.GL(t, "llvmpipe")...)
			for _, c := range a.Judge(t, workertest.Reference(t, w)) {
				if !c.Verdict.Passes() {
					t.Errorf("%+v", c.Findings)
				}
			}
			if a.Timing.Compile <= 0 || a.Timing.Kernel <= 0 || len(a.Read(t, a.Code[0])) == 0 {
				t.Errorf("timing is %+v, and code %v", a.Timing, a.Code)
			}
			if d := a.Device; !strings.HasPrefix(d.Name, "llvmpipe") || d.Driver != "Mesa" || d.Class != result.Software {
				t.Errorf("the device is %+v", d)
			}
		})
	}
}

func TestOldOpenGLSkipsKernelsAndSaysSo(t *testing.T) {
	env := software.GL(t, "softpipe")
	const reason = "compute shaders need OpenGL 4.3, and the driver has 3.3"
	if p := workertest.Probe(t, result.GL, env...); len(p.Devices) == 0 || !strings.Contains(strings.Join(p.Devices[0].Notes, ""), reason) {
		t.Errorf("the probe gives %+v", p)
	}
	if a := workertest.Run(t, worker.Job{API: result.GL, Workload: result.Workload{Builtin: "math"}}, nil, env...); a.Status != result.Skip || a.Cause != reason {
		t.Errorf("got %s: %s", a.Status, a.Cause)
	}
}

func TestFailuresToStartAreNamed(t *testing.T) {
	files := map[string]string{"k.kernel": "\n\nfloat value(Frame frame, uint i) { return nothing; }"}
	for want, job := range map[string]worker.Job{
		"glCompileShader: GL_COMPILE_STATUS is false: k.kernel:3(": {Workload: result.Workload{Kernel: "k.kernel"}},
		"device 99 was asked for":                                  {Index: 99, Health: true},
		"GL_MAX_RENDERBUFFER_SIZE":                                 {Workload: result.Workload{Builtin: "raster", Params: result.Params{Width: 1 << 20, Height: 1}}},
	} {
		job.API = result.GL
		if a := workertest.Run(t, job, files, software.GL(t, "llvmpipe")...); a.Status != result.Error || !strings.Contains(a.Cause, want) {
			t.Errorf("got %s: %s; want %q", a.Status, a.Cause, want)
		}
	}
	if p := workertest.Probe(t, result.GL, "__EGL_VENDOR_LIBRARY_FILENAMES="+filepath.Join(t.TempDir(), "none.json")); p.Reason == "" || p.Advice == "" {
		t.Errorf("no vendor library gives %+v", p)
	}
}
