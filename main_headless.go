//go:build !cgo

package main

import "github.com/raydiff/raydiff/cli"

func window() cli.Window { return nil }
