package agent

import (
	"context"
	"io/fs"

	"golang.org/x/sys/windows"
)

// On Windows the temporary and cache folders are the user's own.

func writable(string) bool { return true }

func ownedByUser(fs.FileInfo) bool { return true }

func diskFull(dir string) bool {
	var free uint64
	path, err := windows.UTF16PtrFromString(dir)
	return err == nil && windows.GetDiskFreeSpaceEx(path, &free, nil, nil) == nil && free < 64<<10
}

// lockFolder takes no lock: Windows has none for folders, so only one agent's jobs take turns.
func lockFolder(context.Context, string) (unlock func(), err error) { return func() {}, nil }
