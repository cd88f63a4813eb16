package main

import (
	"image"
	"image/color"
	"math"
)

// scene draws hills under a sun, for when there is no picture to hand.
func scene() image.Image {
	const width, height = 320, 200
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.SetRGBA(x, y, colourAt(float64(x), float64(y)))
		}
	}
	return picture
}

func colourAt(x, y float64) color.RGBA {
	for _, hill := range []struct {
		level, wave float64
		colour      color.RGBA
	}{
		{172, 47, color.RGBA{20, 50, 45, 255}},
		{143, 31, color.RGBA{45, 100, 80, 255}},
		{116, 23, color.RGBA{100, 140, 130, 255}},
	} {
		if y > hill.level+13*math.Sin(x/hill.wave+hill.level)+3*math.Sin(3*x/hill.wave) {
			return hill.colour
		}
	}
	switch distance, angle := math.Hypot(x-220, y-62), math.Atan2(y-62, x-220); {
	case distance < 28:
		return color.RGBA{255, 245, 200, 255}
	case distance > 38 && math.Sin(9*angle) > 0:
		return color.RGBA{250, 190, 130, 255}
	}
	return color.RGBA{245, 175, 120, 255}
}
