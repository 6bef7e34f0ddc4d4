// Package content presents a file as one slice of bytes without holding it on
// the heap: large files are mapped, and what is made from them, such as the
// expansion of a compressed one, goes to a temporary file.
package content

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"
)

// mapFrom is the size from which mapping a file is cheaper than reading it.
const mapFrom = 128 << 10

// File is a file's bytes.
type File struct {
	// Bytes is read-only and valid until Close. Touch it only under Guard.
	Bytes []byte

	mapped mmap.MMap
	temp   string // to be removed, where an open file cannot be
}

// Open reads or maps the file at path, which may also be a pipe.
func Open(ctx context.Context, path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder, not a file")
	case info.Mode().IsRegular() && info.Size() >= mapFrom:
		// Some network and FUSE file systems cannot map. Those are read.
		if m, err := mmap.Map(f, mmap.RDONLY, 0); err == nil {
			return &File{Bytes: m, mapped: m}, nil
		}
	case info.Mode().IsRegular() && info.Size() > 0:
		data := make([]byte, info.Size())
		_, err := io.ReadFull(f, data)
		return &File{Bytes: data}, err
	}
	return Copy(ctx, f)
}

// Close frees the bytes.
func (f *File) Close() error {
	var err error
	if f.mapped != nil {
		err = f.mapped.Unmap()
	}
	if f.temp != "" {
		err = errors.Join(err, os.Remove(f.temp))
	}
	*f = File{}
	return err
}

// Release says that part, a slice of f.Bytes, will not be needed soon, so that
// it stops counting as the process's memory. It stays readable.
func (f *File) Release(part []byte) {
	if f.mapped == nil || len(part) == 0 {
		return
	}
	from := cap(f.mapped) - cap(part)
	if from < 0 || from >= len(f.mapped) || &f.mapped[from] != &part[0] {
		return
	}
	page := os.Getpagesize()
	release(f.mapped[from/page*page : from+len(part)])
}

// ErrChanged is Guard's error.
var ErrChanged = errors.New("a file was shortened or became unreadable while it was being read")

// Guard runs use, and turns the fault from a mapped file that has been
// truncated into an error. It covers the calling goroutine only.
func Guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrChanged
		default:
			panic(r)
		}
	}()
	return use()
}
