package algo

// Chains share their stages, so that a device can compile each just once. A name without a size is the 512-bit form.
var (
	blake2s     = primitive("blake2s")
	echo        = primitive("echo512")
	jh          = primitive("jh512")
	keccak      = primitive("keccak512")
	sha256      = primitive("sha256")
	skein       = primitive("skein512")
	streebog    = primitive("streebog512")
	streebog256 = primitive("streebog256")
	whirlpoolT  = primitive("whirlpool1")
)
