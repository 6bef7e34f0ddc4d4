// Package locale keeps Fyne from complaining about the locale, as it does while
// it initialises under LANG=C.UTF-8, at every start of the command line too.
// This package imports only os, so Go initialises it before Fyne.
package locale

import "os"

const variable = "LC_ALL"

var before, wasSet = os.LookupEnv(variable)

func init() { _ = os.Setenv(variable, "C") }

// Restore puts the user's locale back. It must be called before a child is started.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, before)
	} else {
		_ = os.Unsetenv(variable)
	}
}
