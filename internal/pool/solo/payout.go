package solo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/address/v2/bech32"
	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/work"
)

// payoutScript returns the script that pays the user's address. Prefixes and checksums differ by coin, so the node
// judges the address, and nothing is guessed from a prefix.
func (c *Client) payoutScript(ctx context.Context) ([]byte, error) {
	var verdict struct {
		Valid  bool     `json:"isvalid"`
		Script hexBytes `json:"scriptPubKey"`
	}
	if err := c.call(ctx, &verdict, "validateaddress", c.CoinbaseAddress); err != nil {
		return nil, c.permanentIfRejected(err)
	}
	if !verdict.Valid {
		return nil, c.badAddress(errors.New("the node says that it is not valid on its chain"))
	}
	if len(verdict.Script) > 0 {
		return verdict.Script, nil
	}
	if script, ok := witnessScript(c.CoinbaseAddress); ok {
		return script, nil
	}
	if _, _, err := base58.CheckDecode(c.CoinbaseAddress); errors.Is(err, base58.ErrChecksum) && c.Algorithm.ForeignChecksum != "" {
		return nil, fmt.Errorf("%w: %s", work.ErrUnusable, c.Algorithm.ForeignChecksum)
	}
	return c.scriptFromDraft(ctx)
}

func (c *Client) badAddress(cause error) error {
	return fmt.Errorf("%w: cannot pay --coinbase-addr %s: %w", work.ErrUnusable, c.secrets().Quote(c.CoinbaseAddress), cause)
}

// permanentIfRejected turns an error into ErrUnusable if the node rejected the address, and was not just unready.
func (c *Client) permanentIfRejected(err error) error {
	if refusedOutright(err) {
		return c.badAddress(err)
	}
	return err
}

// witnessScript reads a segwit address (BIP 173 and 350).
func witnessScript(address string) ([]byte, bool) {
	const maxVersion, minProgram, maxProgram = 16, 2, 40
	_, data, err := bech32.Decode(address)
	if err != nil || len(data) == 0 || data[0] > maxVersion {
		return nil, false
	}
	program, err := bech32.ConvertBits(data[1:], 5, 8, false)
	if err != nil || len(program) < minProgram || len(program) > maxProgram {
		return nil, false
	}
	return slices.Concat(pushNumber(uint32(data[0])), []byte{byte(len(program))}, program), true
}

// scriptFromDraft has the node draft a transaction that pays a Base58 address. It has no input, and is never signed or
// sent. That it parses also shows that the coin's transactions are laid out like our coinbase.
func (c *Client) scriptFromDraft(ctx context.Context) ([]byte, error) {
	var draft hexBytes
	if err := c.call(ctx, &draft, "createrawtransaction", []string{}, map[string]float64{c.CoinbaseAddress: 1}); err != nil {
		return nil, c.permanentIfRejected(err)
	}
	var tx wire.MsgTx
	if tx.DeserializeNoWitness(bytes.NewReader(draft)) != nil || len(tx.TxOut) != 1 {
		return nil, c.badAddress(errors.New("the node's transactions are not laid out like Bitcoin's"))
	}
	const hashSize, checksumSize = 20, 4
	decoded, script := base58.Decode(c.CoinbaseAddress), tx.TxOut[0].PkScript
	if end := len(decoded) - checksumSize; end <= hashSize || !bytes.Contains(script, decoded[end-hashSize:end]) {
		return nil, c.badAddress(errors.New("it is not a kind of address that a coinbase can pay"))
	}
	return script, nil
}
