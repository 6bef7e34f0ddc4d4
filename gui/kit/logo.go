package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/raydiff/raydiff/assets/icon"
)

// Logo draws raydiff's icon over r, which should be square.
func (p *Pen) Logo(r Rect) {
	type key struct{ size float32 }
	p.image(r, key{r.W}, func() *canvas.Image {
		return canvas.NewImageFromResource(fyne.NewStaticResource("raydiff.png", icon.PNG))
	})
}
