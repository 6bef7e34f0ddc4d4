//go:build cgo

package main

import (
	"github.com/raydiff/raydiff/cli"
	"github.com/raydiff/raydiff/gui/desktop"
	"github.com/raydiff/raydiff/gui/desktop/locale"
)

func window() cli.Window {
	locale.Restore()
	return desktop.Open
}
