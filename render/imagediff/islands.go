package imagediff

import (
	"image"
	"math"
)

// findIslands reports patches of change among pixels that have not changed.
// Where two runs share their random numbers, paths part ways one by one. A
// whole patch does not, unless it is an object's, and that has no corners and
// changes both ways.
func (j *judge) findIslands() {
	if j.uneven || 4*j.changed.count() > area(j.pair.Bounds()) {
		return
	}
	var found []cluster
	for _, core := range first(j.changed.eroded().clusters(1), examined) {
		whole := rectangleCluster(core.bounds.Inset(-1))
		if core.size == area(core.bounds) && (!j.filtered || min(whole.bounds.Dx(), whole.bounds.Dy()) > splatSide) && j.isIsland(&whole) {
			found = append(found, whole)
		}
	}
	shapes := j.changed.clusters(16)
	for _, c := range first(shapes, examined) {
		if j.leans(&c, len(shapes)) && j.isIsland(&c) {
			found = append(found, c)
		}
	}
	j.reportClusters(found)
}

func (j *judge) isIsland(c *cluster) bool {
	around := shareOf(j.ring(c.bounds), func(at image.Point) bool { return j.changed.has(at.X, at.Y) })
	return around < 0.1 && float64(c.size)*-math.Log(around) > j.chanceLimit() &&
		!j.isSplat(c) && j.typicalChange(c.pixels(sampledPixels)) >= minClusterChange
}

// leans reports whether one of so many clusters changed significantly one way.
func (j *judge) leans(c *cluster, clusters int) bool {
	points, lean := c.pixels(sampledPixels), 0.0
	for _, at := range points {
		_, change := j.changeAt(at)
		lean += math.Copysign(1, float64(change))
	}
	variance := float64(len(points))
	if j.filtered {
		variance *= splatSide * splatSide
	}
	return math.Abs(lean) > limitFor(clusters, 1)*math.Sqrt(variance)
}

func rectangleCluster(r image.Rectangle) cluster {
	c := cluster{bounds: r, size: area(r)}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		c.runs = append(c.runs, run{int32(y), int32(r.Min.X), int32(r.Max.X)})
	}
	return c
}
