//go:build amd64 || arm64

package execmem

//go:noescape
func call(code *byte, args *Args)
