package algo

import (
	"fmt"
	"slices"
)

// phi2 has a form for Bitcoin's header, and one for a header with a state root and a UTXO root after the nonce.
var phi2, phi2WithRoots = phi2Forms()

func phi2Forms() (plain, withRoots *Algorithm) {
	plain = &Algorithm{
		Name: "phi2", family: "phi2", HeaderSize: 80, NonceOffset: 76, DifficultyFactor: 256, Dialect: DialectPhi2,
		Steps: slices.Concat(chain(cube), eachHalf(64, lyra2RE, lyra2RE),
			chain(jh, branch(0x01, streebog, joined(echo, echo)), joined(skein, xorHalves))),
		formOf: func(header []byte) (*Algorithm, error) {
			switch len(header) {
			case plain.HeaderSize:
				return plain, nil
			case withRoots.HeaderSize:
				return withRoots, nil
			}
			return nil, fmt.Errorf("a phi2 header has %d or %d bytes, not %d", plain.HeaderSize, withRoots.HeaderSize, len(header))
		},
	}
	withRoots = named("phi2:144", plain)
	withRoots.HeaderSize = 144
	return plain, withRoots
}

// parsePhi2 takes the size of the header to start with.
func parsePhi2(text string) (*Algorithm, error) {
	switch text {
	case "80":
		return phi2, nil
	case "144":
		return phi2WithRoots, nil
	}
	return nil, fmt.Errorf("phi2 takes a header size of 80 or 144, not %q", text)
}
