//go:build cgo

// Package desktop opens the window on a real screen. It alone links X11 and OpenGL.
package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/raydiff/raydiff/assets/icon"
	"github.com/raydiff/raydiff/gui"
	"github.com/raydiff/raydiff/gui/kit"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
)

const appID = "io.github.raydiff.raydiff"

const without = "raydiff run, diff and report need no window"

// Open shows the window until it is closed or ctx ends. It must be called on the main goroutine.
func Open(ctx context.Context, paths []string, run bool) error {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return errors.New("there is no display to open the window on (DISPLAY is not set); " + without)
	}
	st, err := store.OpenDefault()
	if err != nil {
		return err
	}
	defer st.Close()
	log.SetOutput(&fyneLog{to: log.Writer()})

	// FyneApp.toml is found only beside the executable.
	app.SetMetadata(fyne.AppMetadata{
		ID: appID, Name: "raydiff", Version: result.Release, Icon: fyne.NewStaticResource("raydiff.png", icon.PNG),
		Migrations: map[string]bool{"fyneDo": true},
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var shown, closed atomic.Bool
	post := func(f func()) {
		fyne.Do(func() { // once its loop has ended, Fyne calls this on any goroutine
			if !closed.Load() {
				f()
			}
		})
	}
	desktop := app.NewWithID(appID)
	window := desktop.NewWindow("raydiff")
	window.SetMaster()
	host := kit.NewHost(ctx, window, post)
	content := gui.New(host, st)
	window.SetOnClosed(func() { closed.Store(true) })
	desktop.Lifecycle().SetOnStarted(func() {
		shown.Store(true)
		content.Start(paths, run)
	})
	context.AfterFunc(ctx, func() { post(content.Quit) })
	err = show(window)
	closed.Store(true)
	cancel()
	host.Wait()
	if err != nil || !shown.Load() {
		return fmt.Errorf("the window could not be opened on display %s, which must be running and have OpenGL 2.1; %s", os.Getenv("DISPLAY"), without)
	}
	return nil
}

// show turns the panic with which GLFW meets a missing display into an error.
func show(w fyne.Window) (err error) {
	func() {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("%v", r)
			}
		}()
		w.Show()
	}()
	if err == nil {
		fyne.CurrentApp().Run()
	}
	return err
}

// fyneLog drops the three lines with which Fyne meets a locale such as C.UTF-8 whenever it loads a font.
type fyneLog struct {
	to   io.Writer
	drop int
}

func (l *fyneLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("Error parsing user locale")) {
		l.drop = 3
	}
	if l.drop > 0 {
		l.drop--
		return len(line), nil
	}
	return l.to.Write(line)
}
