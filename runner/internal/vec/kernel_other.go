package vec

func native() []*Kernel { return nil }
