package agent

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/raydiff/raydiff/runner/result"
)

// installScript makes sure that $bin is our build, by its hash, which it takes again
// whenever the file's inode, size or time of change is new. It is one compound
// command, so the shell has read it all before any byte of the build is sent, and
// it ends in exit, so that no such byte is ever read as a command. On a mount
// that runs no programs, test finds no file executable; not every shell's own test knows that.
const installScript = `{
fail() { echo "$*" >&2; exit 1; }
good() { [ -x "$1" ] && [ "$(sha256sum <"$1")" = "%[2]s  -" ]; }
state() { stat -c '%%i %%s %%z' "$bin" 2>/dev/null; }
command -v sha256sum >/dev/null || fail "sha256sum is not installed"
dir=
for cache in "${XDG_CACHE_HOME:-$HOME/.cache}/raydiff" "${TMPDIR:-/tmp}/raydiff-$(id -u)"; do
	if (umask 077; mkdir -p "$cache" && [ -O "$cache" ] && [ "${cache##*/}" = raydiff -o ! -L "$cache" ] &&
		mkdir -p "$cache/%[4]s" && cd "$cache/%[4]s" && touch . checked && chmod u+x checked && env test -x checked) 2>/dev/null; then
		dir=$cache/%[4]s
		break
	fi
done
[ -n "$dir" ] || fail "neither the cache folder nor the temporary folder can be written and may hold programs"
bin=$dir/raydiff
seen=$(state)
if [ -n "$seen" ] && [ "$seen" = "$(cat "$dir/checked" 2>/dev/null)" ]; then
	:
elif good "$bin"; then
	echo "$seen" >"$dir/checked"
else
	part=$(mktemp "$dir/part.XXXXXX") || exit
	printf '\n%[1]s send\n'
	head -c %[3]d >"$part" && chmod 700 "$part" && good "$part" ||
		{ rm -f "$part"; fail "raydiff did not arrive whole in $dir, or may not run there"; }
	good "$bin" || mv -f "$part" "$bin"
	rm -f "$part"
fi
printf '\n%[1]s ready\n'
%[5]s
exit
}
`

// bootstrap has the shell at the link's far end install raydiff and then run script.
// Each step waits for the shell's answer, so that the shell never reads ahead.
func (s *starter) bootstrap(script string) error {
	marker := "raydiff-" + rand.Text()
	system, err := s.ask(marker, fmt.Sprintf("printf '\\n%s %%s\\n' \"$(uname -sm)\"\n", marker))
	if err != nil {
		return err
	}
	s.loggedIn()
	b, err := headlessBuild(system)
	if err != nil {
		return err
	}
	s.stderr.clear() // a banner explains nothing from here on
	answer, err := s.ask(marker, fmt.Sprintf(installScript, marker, b.Hash, b.Size, buildsFolder+"/"+string(b.Hash[:20]), script))
	if err != nil || answer != "send" {
		return err
	}
	s.tell("installing raydiff")
	if err := s.sendBuild(b); err != nil {
		return err
	}
	_, err = s.ask(marker, "")
	return err
}

// ask writes to the shell and returns what follows marker in its output. All else there is noise.
func (s *starter) ask(marker, script string) (string, error) {
	if _, err := io.WriteString(s.stdin, script); err != nil {
		return "", err
	}
	for {
		line, err := s.wire.r.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
		if answer, ok := bytes.CutPrefix(line, []byte(marker+" ")); ok {
			s.tell("")
			return string(bytes.TrimSpace(answer)), nil
		}
	}
}

func (s *starter) sendBuild(b result.File) error {
	f, err := os.Open(b.Name)
	if err != nil {
		return err
	}
	defer f.Close()
	for left := b.Size; left > 0; left -= chunkSize {
		if _, err := io.CopyN(s.stdin, f, min(left, chunkSize)); err != nil {
			return err
		}
		s.tell("")
	}
	return nil
}

// agentScript starts the agent, after the host's set-up lines.
func agentScript(host result.Host) string {
	args := []string{roleAgent, flagRemote}
	if len(host.Setup) == 0 {
		return `exec "$bin" ` + shellquote.Join(args...)
	}
	var setup []string
	for _, line := range host.Setup {
		setup = append(setup, fmt.Sprintf("%s || { %s >&2; exit 1; }",
			shellquote.Join("eval", line), shellquote.Join("printf", `the set-up line failed: %s\n`, line)))
	}
	return loginScript(setup, args)
}

// srunScript asks Slurm for a node. Where srun itself has to be set up, the host's lines are tried for that.
func srunScript(host result.Host) string {
	args := srunArgs(host.Slurm)
	var setup []string
	for _, line := range host.Setup {
		setup = append(setup, "command -v srun >/dev/null || "+shellquote.Join("eval", line))
	}
	return `command -v srun >/dev/null && exec "$bin" ` + shellquote.Join(args...) + "\n" + loginScript(setup, args)
}

// loginScript runs lines in a login shell, which is where `module` is defined, and then raydiff.
// Until then the link's input and output are parked on descriptors 8 and 9, out of the lines' reach.
func loginScript(lines, args []string) string {
	inner := strings.Join(append(lines, `exec "$0" `+shellquote.Join(args...)+` <&8 >&9 8<&- 9>&-`), "\n")
	return `exec "$(command -v bash || echo sh)" -lc ` + shellquote.Join(inner) + ` "$bin" 8<&0 9>&1 </dev/null >&2`
}
