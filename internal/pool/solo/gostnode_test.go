package solo

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"adit/internal/algo"
	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

// gostAddress is the example in the GOSTcoin wallet's forms.
const gostAddress = "GbD2JSQHBHCKLa9WTHmigJRpyFgmBj4woG"

// A gostNode behaves as GOSTcoin 0.8.5.13 does, by its rpcmining.cpp, rpcwallet.cpp, main.h and hash.h. Only the two
// hash calls are adit's, and the genesis block checks those.
type gostNode struct {
	algorithm  *algo.Algorithm
	height     int // of the best block
	best       chainhash.Hash
	mempool    []*wire.MsgTx
	extraNonce uint32
	handedOut  map[chainhash.Hash]*wire.MsgBlock // by Merkle root, until the best block changes
	blocks     map[string]*wire.MsgBlock         // by id
	chain      []link                            // the best, from its first block
	bits       uint32                            // of templates
}

type link struct {
	id     chainhash.Hash
	header wire.BlockHeader
	flags  string
}

const gostBits = 0x200fffff // one hash in 16

func (n *node) becomeGOSTcoin(transactions int) *gostNode {
	g := &gostNode{
		algorithm: devicetest.Algorithm(n.t, "gostcoin"), height: 126, bits: gostBits,
		chain:     []link{{header: wire.BlockHeader{Bits: gostBits, Timestamp: time.Now()}}},
		handedOut: map[chainhash.Hash]*wire.MsgBlock{}, blocks: map[string]*wire.MsgBlock{},
	}
	for i := range transactions {
		g.mempool = append(g.mempool, spending(wire.OutPoint{Index: uint32(i)}, nil))
	}
	n.methods = map[string]method{
		"getwork": g.getwork, "getblocktemplate": g.template, "submitblock": g.submitBlock, "getblock": g.getBlock,
		"validateaddress": g.validateAddress, "createrawtransaction": draftPaying("76a914%x88ac"),
		"getmininginfo": func([]json.RawMessage) (any, *rpcError) {
			return map[string]any{"blocks": g.height, "networkhashps": 5000, "testnet": false}, nil
		},
	}
	return g
}

func spending(from wire.OutPoint, script []byte) *wire.MsgTx {
	return &wire.MsgTx{Version: 1, TxIn: []*wire.TxIn{wire.NewTxIn(&from, script, nil)}, TxOut: []*wire.TxOut{{Value: 1, PkScript: []byte{0x51}}}}
}

func serialized(tx *wire.MsgTx) []byte {
	var out bytes.Buffer
	_ = tx.SerializeNoWitness(&out)
	return out.Bytes()
}

// draftPaying is createrawtransaction, with the format of a script around the address's hash.
func draftPaying(script string) method {
	return func(params []json.RawMessage) (any, *rpcError) {
		var outputs map[string]float64
		_ = json.Unmarshal(params[1], &outputs)
		for address := range outputs {
			script := fmt.Sprintf(script, base58.Decode(address)[1:21])
			return fmt.Sprintf("01000000"+"00"+"01"+"00e1f50500000000%02x%s"+"00000000", len(script)/2, script), nil
		}
		return nil, &rpcError{-8, "Invalid parameter"}
	}
}

func (g *gostNode) digest(message []byte) chainhash.Hash {
	return g.algorithm.Merkle.Root(message, nil)
}

// merkleRoot builds the whole tree, with the node's slip of hashing the left half twice.
func (g *gostNode) merkleRoot(transactions []*wire.MsgTx) chainhash.Hash {
	var level []chainhash.Hash
	for _, tx := range transactions {
		level = append(level, g.digest(serialized(tx)))
	}
	for len(level) > 1 {
		var above []chainhash.Hash
		for i := 0; i < len(level); i += 2 {
			above = append(above, g.digest(slices.Concat(level[i][:], level[i][:])))
		}
		level = above
	}
	return level[0]
}

// heightScript is right from 17 to 32767.
func (g *gostNode) heightScript() []byte {
	if next := g.height + 1; next >= 128 {
		return []byte{2, byte(next), byte(next >> 8)}
	}
	return []byte{1, byte(g.height + 1)}
}

// advance adds another miner's block, whose proof of work cannot be checked.
func (g *gostNode) advance(best chainhash.Hash) {
	g.connect(best, wire.BlockHeader{PrevBlock: g.best, Bits: gostBits, Timestamp: time.Now()})
}

func (g *gostNode) connect(best chainhash.Hash, header wire.BlockHeader) {
	g.chain = append(g.chain, link{id: best, header: header})
	g.height, g.best = g.height+1, best
	clear(g.handedOut)
}

func (g *gostNode) process(block *wire.MsgBlock) bool {
	var header bytes.Buffer
	_ = block.Header.Serialize(&header)
	proof, _ := g.algorithm.Hash(scalar.Native, work.Header{Bytes: header.Bytes()})
	id := chainhash.Hash(proof)
	number, _ := new(big.Int).SetString(id.String(), 16)
	valid := number.Cmp(new(big.Int).Lsh(big.NewInt(gostBits&0xffffff), 8*(gostBits>>24-3))) <= 0 && block.Header.Bits == gostBits &&
		block.Header.MerkleRoot == g.merkleRoot(block.Transactions) &&
		time.Until(block.Header.Timestamp) <= 2*time.Hour && g.blocks[id.String()] == nil
	if valid && block.Header.PrevBlock != g.best {
		g.blocks[id.String()] = block // on a side chain
		return true
	}
	valid = valid && bytes.HasPrefix(block.Transactions[0].TxIn[0].SignatureScript, g.heightScript())
	if valid {
		g.blocks[id.String()] = block
		g.connect(id, block.Header)
	}
	return valid
}

func byteReversed(data []byte) (out []byte) {
	for word := range slices.Chunk(data, 4) {
		out = binary.BigEndian.AppendUint32(out, binary.LittleEndian.Uint32(word))
	}
	return out
}

func hexParam(param json.RawMessage) []byte {
	data, _ := hex.DecodeString(string(bytes.Trim(param, `"`)))
	return data
}

func (g *gostNode) getwork(params []json.RawMessage) (any, *rpcError) {
	if len(params) > 0 {
		return g.takeWork(hexParam(params[0]))
	}
	g.extraNonce++
	coinbase := spending(wire.OutPoint{Index: wire.MaxPrevOutIndex}, binary.LittleEndian.AppendUint32(append(g.heightScript(), 4), g.extraNonce))
	block := &wire.MsgBlock{Transactions: append([]*wire.MsgTx{coinbase}, g.mempool...)}
	block.Header = wire.BlockHeader{Version: 2, PrevBlock: g.best, MerkleRoot: g.merkleRoot(block.Transactions), Timestamp: time.Now(), Bits: gostBits}
	g.handedOut[block.Header.MerkleRoot] = block

	var data bytes.Buffer
	_ = block.Header.Serialize(&data)
	padding := slices.Concat([]byte{0x80}, make([]byte, 45), []byte{0x02, 0x80})
	return map[string]string{
		"data":   hex.EncodeToString(byteReversed(append(data.Bytes(), padding...))),
		"hash1":  fmt.Sprintf("%064x00000080%048x00010000", 0, 0),
		"target": fmt.Sprintf("%058xffff0f", 0),
	}, nil
}

// takeWork finds the block by its Merkle root, and takes only the time and the nonce from the miner.
func (g *gostNode) takeWork(data []byte) (any, *rpcError) {
	var header wire.BlockHeader
	if len(data) != 128 || header.Deserialize(bytes.NewReader(byteReversed(data))) != nil {
		return nil, &rpcError{-8, "Invalid parameter"}
	}
	block, known := g.handedOut[header.MerkleRoot]
	if !known {
		return false, nil
	}
	block.Header.Timestamp, block.Header.Nonce = header.Timestamp, header.Nonce
	return g.process(block), nil
}

func (g *gostNode) template([]json.RawMessage) (any, *rpcError) {
	transactions := []map[string]any{}
	for _, tx := range g.mempool {
		data := serialized(tx)
		transactions = append(transactions, map[string]any{"data": hex.EncodeToString(data), "hash": g.digest(data).String(), "depends": []int{}, "fee": 0})
	}
	return map[string]any{
		"version": 2, "previousblockhash": g.best.String(), "transactions": transactions, "coinbaseaux": map[string]string{"flags": "062f503253482f"},
		"coinbasevalue": 1_000_000_000, "target": fmt.Sprintf("0fffff%058x", 0), "mutable": []string{"time", "transactions", "prevblock"},
		"noncerange": "00000000ffffffff", "curtime": time.Now().Unix(), "bits": fmt.Sprintf("%08x", g.bits), "height": g.height + 1,
	}, nil
}

func (g *gostNode) submitBlock(params []json.RawMessage) (any, *rpcError) {
	var block wire.MsgBlock
	if block.DeserializeNoWitness(bytes.NewReader(hexParam(params[0]))) != nil {
		return nil, &rpcError{-22, "Block decode failed"}
	}
	if !g.process(&block) {
		return "rejected", nil
	}
	return nil, nil
}

func (g *gostNode) getBlock(params []json.RawMessage) (any, *rpcError) {
	for i, link := range g.chain {
		if `"`+link.id.String()+`"` != string(params[0]) {
			continue
		}
		h := link.header
		block := map[string]any{
			"hash": link.id.String(), "confirmations": len(g.chain) - i, "height": g.height - (len(g.chain) - 1 - i), "version": h.Version,
			"merkleroot": h.MerkleRoot.String(), "time": h.Timestamp.Unix(), "nonce": h.Nonce, "bits": fmt.Sprintf("%08x", h.Bits),
		}
		if i > 0 {
			block["previousblockhash"] = h.PrevBlock.String()
		}
		if i+1 < len(g.chain) {
			block["nextblockhash"] = g.chain[i+1].id.String()
		}
		if link.flags != "" {
			block["flags"] = link.flags
		}
		return block, nil
	}
	return nil, &rpcError{-5, "Block not found"}
}

// validateAddress gives neither the script nor the kind of an address from another wallet.
func (g *gostNode) validateAddress(params []json.RawMessage) (any, *rpcError) {
	decoded := base58.Decode(string(bytes.Trim(params[0], `"`)))
	if len(decoded) != 25 || decoded[0] != 38 {
		return map[string]bool{"isvalid": false}, nil
	}
	checksum := g.digest(decoded[:21])
	slices.Reverse(checksum[:])
	return map[string]bool{"isvalid": bytes.HasPrefix(checksum[:], decoded[21:]), "ismine": false}, nil
}
