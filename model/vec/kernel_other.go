//go:build !amd64 && !(arm64 && go1.27)

package vec

func native() []*Kernel { return nil }
