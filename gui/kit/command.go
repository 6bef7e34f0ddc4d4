package kit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// Command is an action with its place in the menus and on the keyboard.
type Command struct {
	// Name is empty for a line between the items of a menu.
	Name string
	// Key is a character as it is typed, the name of a key such as "Escape", or
	// either after "Ctrl+" or "Ctrl+Shift+". It may be empty.
	Key string
	Run func()
	// Checked puts a mark beside it in its menu.
	Checked bool
}

// Shortcut returns the command's key for a menu, or nil. Fyne shows one that lacks Ctrl, but does not act on it.
func (c Command) Shortcut() fyne.Shortcut {
	if c.Key == "" {
		return nil
	}
	var modifier fyne.KeyModifier
	key, ctrl := strings.CutPrefix(c.Key, "Ctrl+")
	if ctrl {
		modifier = fyne.KeyModifierShortcutDefault
	}
	key, shift := strings.CutPrefix(key, "Shift+")
	if shift || c.Caps()[0] == "Shift" {
		modifier |= fyne.KeyModifierShift
	}
	if len(key) == 1 {
		key = strings.ToUpper(key)
	}
	return &desktop.CustomShortcut{KeyName: fyne.KeyName(key), Modifier: modifier}
}

// Caps returns the keys to press, as they are printed on them.
func (c Command) Caps() []string {
	switch key := c.Key; {
	case len(key) == 1 && key != strings.ToLower(key):
		return []string{"Shift", key}
	case len(key) == 1:
		return []string{strings.ToUpper(key)}
	default:
		return strings.Split(strings.NewReplacer("Prior", "Page Up", "Next", "Page Down", "Return", "Enter", "Escape", "Esc").Replace(key), "+")
	}
}

// Dispatch runs the first of the commands that has that key, and reports whether there was one.
func Dispatch(commands []Command, key string) bool {
	for _, c := range commands {
		if c.Key == key && c.Run != nil {
			c.Run()
			return true
		}
	}
	return false
}
