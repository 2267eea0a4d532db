package equihash

// What the tests need, which live outside the package so that they can import equihashtest.
var (
	Decode = Zcash.decode
	Encode = Zcash.encode
)
