package algo

import (
	"fmt"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/work"
)

var (
	phi2Steps = slices.Concat(seq(cube), eachHalf(64, lyra2RE, lyra2RE), seq(jh, branch(0x01, streebog, joined(echo, echo)), joined(skein, xorHalves)))

	phi2Plain = &chain.Chain{Spec: family.Spec{Name: "phi2", HeaderSize: 80, NonceOffset: 76}, Steps: phi2Steps}
	// phi2Roots has a state root and a UTXO root after the nonce.
	phi2Roots = &chain.Chain{Spec: family.Spec{Name: "phi2:144", HeaderSize: 144, NonceOffset: 76, Vectors: "phi2"}, Steps: phi2Steps}
)

// phi2 is the family that takes headers of both sizes. Its sample is that of the chain that it holds.
type phi2 struct{ *chain.Chain }

func (phi2) Program(h work.Header) (family.Program, error) {
	switch len(h.Bytes) {
	case phi2Plain.HeaderSize:
		return phi2Plain, nil
	case phi2Roots.HeaderSize:
		return phi2Roots, nil
	}
	return nil, fmt.Errorf("a phi2 header has %d or %d bytes, not %d", phi2Plain.HeaderSize, phi2Roots.HeaderSize, len(h.Bytes))
}

// parsePhi2 takes the size of the header to start with.
func parsePhi2(text string) (family.Family, error) {
	switch text {
	case "80":
		return phi2{phi2Plain}, nil
	case "144":
		return phi2{phi2Roots}, nil
	}
	return nil, fmt.Errorf("phi2 takes a header size of 80 or 144, not %q", text)
}
