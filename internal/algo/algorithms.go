package algo

var (
	blake2s = primitive("blake2s")
	sha256  = primitive("sha256")
)

var algorithms = declare([]*Algorithm{
	{Name: "blake2s", Steps: chain(blake2s)},
	{Name: "sha256d", Aliases: []string{"bitcoin", "sha256"}, Steps: chain(sha256, sha256)},
})
