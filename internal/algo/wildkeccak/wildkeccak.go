package algo

import "adit/internal/algo/hash"

// boolberry has a nonce of 64 bits, of which a device varies the lower half.
var boolberry = &blobHash{usual: Algorithm{
	Name: "wildkeccak", Steps: repeat(2, stage("wildkeccak", hash.WildKeccak)),
	HeaderSize: 81, NonceOffset: 1, Dialect: DialectWildKeccak, dataset: knownDataset,
}}
