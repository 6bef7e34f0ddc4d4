package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/raydiff/raydiff/runner/result"
)

// connect returns a link to an agent that has said hello.
func connect(ctx context.Context, host result.Host, status func(string)) (*link, error) {
	if !isLocal(host) {
		return nil, errors.New("remote hosts are not supported by this build")
	}
	l, err := startLink(selfCommand(roleAgent), status)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, l.close)()
	if err := l.greet(); err != nil {
		return nil, l.explain(err)
	}
	l.stderr.forget()
	return l, nil
}

func (l *link) greet() error {
	f, err := l.wire.receive()
	switch {
	case err != nil:
		return err
	case f.Hello == nil:
		return unexpected(f)
	case f.Hello.Protocol != protocol || f.Hello.Version != result.Version():
		return fmt.Errorf("the agent is raydiff %s, but this is %s: the headless build beside it is out of date", f.Hello.Version, result.Version())
	}
	return nil
}
