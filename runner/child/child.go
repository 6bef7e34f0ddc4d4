// Package child is the entry point of the processes that raydiff starts from its own binary.
package child

// Main runs the role that args name and returns its exit status. ok is false
// when args are an ordinary command line.
func Main(_ []string) (code int, ok bool) { return 0, false }
