package constitution

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"git-decapod/model"
)

const (
	minContainerMemory    = 16 << 20
	minContainerProcesses = 8
	maxContainerProcesses = 1_000_000
)

// withContainers adds the keys about containers to those of policy.toml.
func (fs fields) withContainers() fields {
	return append(fs,
		quoted("container_image", `"docker.io/library/golang:1.27"`),
		quoted("container_dockerfile", `".decapod/container/Dockerfile"`),
		boolean("container_network", "true"),
		quoted("container_memory", `"4g"`),
		field{"container_processes", shape{name: "a whole number, without quotes", outer: unstable.Integer}, "1024"},
	)
}

func (d *document) container() model.ContainerPolicy {
	return model.ContainerPolicy{
		Image:      d.image(d.top, "container_image"),
		Dockerfile: d.dockerfile(),
		Limits: model.ContainerLimits{
			Network: d.top.values["container_network"].text == "true", Memory: d.containerMemory(), Processes: d.containerProcesses(),
		},
	}
}

func (d *document) image(t table, key string) model.Image {
	v, set := t.values[key]
	if set && !model.Image(v.text).Valid() {
		d.reject(v, "is not an image's name", `write NAME:TAG, or NAME@sha256: and all 64 digits of its digest`)
	}
	return model.Image(v.text)
}

func (d *document) dockerfile() string {
	v, set := d.top.values["container_dockerfile"]
	path := strings.TrimPrefix(v.text, "./")
	switch {
	case !set:
	case d.top.has("container_image"):
		d.fail(v.at, "remove one of them", "container_image and container_dockerfile are both set")
	case !fs.ValidPath(path) || path == "." || strings.Contains(path, `\`) || strings.ContainsFunc(path, unprintable):
		d.reject(v, "is not a file's path", `write it from the top of the repository, with / between directories, as in "ci/Dockerfile"`)
	}
	return path
}

func (d *document) containerMemory() int64 {
	v, set := d.top.values["container_memory"]
	if !set {
		return 0
	}
	size := strings.TrimSuffix(strings.ToLower(v.text), "b")
	for unit, bytes := range map[string]int64{"m": 1 << 20, "g": 1 << 30} {
		digits, found := strings.CutSuffix(size, unit)
		if n, err := strconv.ParseInt(digits, 10, 32); found && err == nil && n*bytes >= minContainerMemory {
			return n * bytes
		}
	}
	d.reject(v, "is not an amount of memory", `write a whole number with m or g, such as "512m" or "4g", and at least "16m"`)
	return 0
}

func (d *document) containerProcesses() int {
	v, set := d.top.values["container_processes"]
	if !set {
		return 0
	}
	n, err := strconv.ParseInt(v.text, 0, 32)
	if err != nil || n < minContainerProcesses || n > maxContainerProcesses {
		d.reject(v, "is out of range", fmt.Sprintf("choose a number from %d to %d", minContainerProcesses, maxContainerProcesses))
	}
	return int(n)
}
