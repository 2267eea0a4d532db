package execmem

//go:noescape
func call(code *byte, args *Args)
