//go:build !amd64

package vec

func native() []*Kernel { return nil }
