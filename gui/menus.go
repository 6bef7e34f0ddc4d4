package gui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/raydiff/raydiff/gui/kit"
)

// menuState says, for each command in turn, whether it is enabled and whether it is checked.
type menuState [][2]bool

// updateMenus builds the menu bar again when a command has been enabled or disabled.
func (a *App) updateMenus() {
	menus := a.allMenus()
	var state menuState
	for _, m := range menus {
		for _, c := range m.commands {
			state = append(state, [2]bool{c.Run != nil, c.Checked})
		}
	}
	if slices.Equal(state, a.menus) {
		return
	}
	first := a.menus == nil
	a.menus = state
	if first {
		a.setMenus()
	} else {
		a.host.Post(a.setMenus) // not while the window is being drawn
	}
}

func (a *App) setMenus() {
	bar := fyne.NewMainMenu()
	for i, m := range a.allMenus() {
		menu := fyne.NewMenu(m.title)
		for j, c := range m.commands {
			item := fyne.NewMenuItemSeparator()
			if c.Name != "" {
				item = &fyne.MenuItem{Label: c.Name, Shortcut: c.Shortcut(), Disabled: c.Run == nil, Checked: c.Checked, IsQuit: c.Name == quitName, Action: func() {
					if run := a.allMenus()[i].commands[j].Run; run != nil && (!a.host.Covered() || c.Name == quitName) {
						run()
						a.host.Redraw()
					}
				}}
			}
			menu.Items = append(menu.Items, item)
		}
		bar.Items = append(bar.Items, menu)
	}
	a.host.Window.SetMainMenu(bar)
}

// listenToKeys takes the keys without a modifier, which Fyne's menus do not.
func (a *App) listenToKeys() {
	canvas := a.host.Window.Canvas()
	canvas.SetOnTypedRune(func(r rune) { a.typed(string(r)) })
	canvas.SetOnTypedKey(func(e *fyne.KeyEvent) {
		if len(e.Name) > 1 { // characters come as runes
			a.typed(string(e.Name))
		}
	})
	hold := func(down bool) func(*fyne.KeyEvent) {
		return func(e *fyne.KeyEvent) {
			if e.Name == fyne.KeySpace {
				a.view.Images.Hold(down)
				a.host.Redraw()
			}
		}
	}
	if keys, ok := canvas.(desktop.Canvas); ok {
		keys.SetOnKeyDown(hold(true))
		keys.SetOnKeyUp(hold(false))
	}
}

func (a *App) typed(key string) {
	h := a.host
	switch key {
	case string(fyne.KeyEnter):
		key = string(fyne.KeyReturn)
	case "=":
		key = "+"
	}
	switch {
	case key == string(fyne.KeyEscape) && h.Dismiss():
	case key == string(fyne.KeyReturn) && h.Dialog != nil:
		h.Accept()
	case h.Covered() || !slices.ContainsFunc(a.allMenus(), func(m menu) bool { return kit.Dispatch(m.commands, key) }):
		return
	}
	h.Hint = "" // what was under the pointer may be gone
	h.Redraw()
}

// showKeys opens the sheet of shortcuts.
func (a *App) showKeys() {
	const pitch = 21
	byTitle := map[string][]kit.Command{}
	for _, m := range a.allMenus() {
		byTitle[m.title] = slices.DeleteFunc(m.commands, func(c kit.Command) bool { return c.Key == "" })
	}
	byTitle["Image"] = append([]kit.Command{{Name: "Show the reference, while held", Key: "Space"}}, byTitle["Image"]...)
	layout := [][]string{{"File", "Run", "Go"}, {"Cell", "View"}, {"Image", "Help"}, {"Display", "Table"}}
	sheet := kit.NewSheet(a.host, func(p *kit.Pen, r *kit.Rect) {
		r.Y -= 10
		top, width := *r, (r.W+32)/float32(len(layout))
		for _, titles := range layout {
			column := top.CutLeft(width)
			column.W = width - 32
			for _, title := range titles {
				p.Heading(&column, title)
				for _, c := range byTitle[title] {
					line := column.CutTop(pitch)
					for _, key := range slices.Backward(c.Caps()) {
						p.Key(&line, key)
					}
					p.Text(line, strings.TrimSuffix(c.Name, "…"), kit.Small)
				}
			}
			r.CutTop(column.Y - r.Y)
		}
	})
	a.host.Open(&kit.Dialog{Title: "Keyboard shortcuts", Width: 1120, Height: func() float32 { return 548 }, Body: func(p *kit.Pen, r kit.Rect) {
		p.Place(r.Inset(-kit.Margin, 0), sheet)
	}})
}
