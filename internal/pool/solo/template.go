package solo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"adit/internal/algo"
	"adit/internal/work"
)

// knownRules change nothing in a block that is built here, or are built for.
var knownRules = []string{"csv", "segwit", "taproot", "mweb"}

// demands are the keys by which coins ask for more coinbase outputs or header fields, in lower case.
var demands = []string{
	"claimtrie", "coinbase_payload", "communityautonomousaddress", "devfee", "devreward", "dynode", "evoznode", "founder", "founderreward",
	"fundreward", "hashstateroot", "indexnode", "masternode", "masternodes", "minerfund",
	"payee", "smartnode", "superblock", "treasury", "znode",
}

// namesPayee matches the form in which most coins list such outputs, under whatever key.
var namesPayee = regexp.MustCompile(`"payee"\s*:\s*"[^"]`)

type templateRequest struct {
	Capabilities []string `json:"capabilities"`
	Rules        []string `json:"rules"`
	LongPollID   string   `json:"longpollid,omitempty"`
}

// Litecoin insists on both rules, and other nodes pass over one that they do not know.
var templateRules = []string{"segwit", "mweb"}

func newTemplateRequest(longPollID string) templateRequest {
	return templateRequest{[]string{"coinbasevalue", "longpoll", "proposal"}, templateRules, longPollID}
}

// A proposal is BIP 23's.
type proposal struct {
	Mode   string   `json:"mode"`
	Data   hexBytes `json:"data"`
	WorkID string   `json:"workid,omitempty"`
	Rules  []string `json:"rules"`
}

type template struct {
	Version           int32               `json:"version"`
	Rules             []string            `json:"rules"`
	Capabilities      []string            `json:"capabilities"`
	Previous          *hash               `json:"previousblockhash"`
	Transactions      []transaction       `json:"transactions"`
	CoinbaseAux       map[string]hexBytes `json:"coinbaseaux"`
	CoinbaseValue     *int64              `json:"coinbasevalue"`
	Time              uint32              `json:"curtime"`
	Bits              hexBits             `json:"bits"`
	Height            uint32              `json:"height"`
	WitnessCommitment hexBytes            `json:"default_witness_commitment"`
	MWEB              hexBytes            `json:"mweb"`
	LongPollID        string              `json:"longpollid"`
	WorkID            string              `json:"workid"`
}

type transaction struct {
	Data hexBytes `json:"data"`
	TxID hash     `json:"txid"`
	Hash hash     `json:"hash"` // the id, on nodes from before segwit
}

func (t transaction) id() hash { return cmp.Or(t.TxID, t.Hash) }

func (s *session) templateFetcher(payout []byte) fetcher {
	return func(ctx context.Context) (*blockWork, error) {
		var reply json.RawMessage
		err := s.call(ctx, &reply, "getblocktemplate", newTemplateRequest(""))
		if hasCode(err, codeNoSuchMethod) {
			return nil, fmt.Errorf("%w: %w; leave out --coinbase-addr to mine by getwork, for the node's wallet", work.ErrUnusable, err)
		}
		if err != nil {
			return nil, err
		}
		return s.fromTemplate(reply, payout)
	}
}

func (c *Client) fromTemplate(reply json.RawMessage, payout []byte) (*blockWork, error) {
	t, fields, err := parseTemplate(reply)
	if err != nil {
		return nil, fmt.Errorf("getblocktemplate: bad reply: %s", c.secrets().Quote(err.Error()))
	}
	var b *block
	err = t.buildable(c.Algorithm, fields)
	if err == nil {
		b, err = newBlock(c.Algorithm, t, payout)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", work.ErrUnusable, c.secrets().Quote(err.Error()))
	}

	w := &blockWork{previous: *t.Previous, bits: work.Bits(t.Bits), height: t.Height, header: b.header}
	w.target, err = work.TargetForBits(uint32(t.Bits))
	if err != nil {
		return nil, fmt.Errorf("getblocktemplate: bad reply: %w", err)
	}
	w.send = func(ctx context.Context, roll uint64, header []byte) (objection string, err error) {
		params := []any{hexBytes(b.serialize(roll, header))}
		if t.WorkID != "" {
			params = append(params, map[string]string{"workid": t.WorkID})
		}
		err = c.call(ctx, &objection, "submitblock", params...)
		return objection, err
	}
	if slices.Contains(t.Capabilities, "proposal") {
		w.propose = func(ctx context.Context) (objection string, err error) {
			err = c.call(ctx, &objection, "getblocktemplate", proposal{"proposal", b.serialize(0, b.header(0)), t.WorkID, templateRules})
			return objection, err
		}
	}
	if id := t.LongPollID; id != "" {
		w.longPoll = func(ctx context.Context) error {
			next := struct {
				ID *string `json:"longpollid"`
			}{&id}
			_, err := c.post(ctx, c.URL, &next, "getblocktemplate", newTemplateRequest(id))
			return err
		}
	}
	return w, nil
}

func parseTemplate(reply json.RawMessage) (t *template, fields map[string]json.RawMessage, err error) {
	t = new(template)
	if err := cmp.Or(json.Unmarshal(reply, t), json.Unmarshal(reply, &fields)); err != nil {
		return nil, nil, err
	}
	if t.Previous == nil || t.Height == 0 || t.Time == 0 {
		return nil, nil, errors.New("previousblockhash, height or curtime is missing")
	}
	if slices.ContainsFunc(t.Transactions, func(tx transaction) bool { return len(tx.Data) == 0 || tx.id() == hash{} }) {
		return nil, nil, errors.New("a transaction lacks its data or its id")
	}
	return t, fields, nil
}

// buildable says what would make the node refuse every block that is built from this template.
func (t *template) buildable(a *algo.Algorithm, fields map[string]json.RawMessage) error {
	for _, rule := range t.Rules {
		if name, required := strings.CutPrefix(rule, "!"); required && !slices.Contains(knownRules, name) {
			return fmt.Errorf("its blocks must follow the rule %q, which adit does not know", name)
		}
	}
	for key, value := range fields {
		empty := slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, strings.Join(strings.Fields(string(value)), ""))
		if !empty && slices.Contains(demands, strings.ToLower(key)) || key != "transactions" && namesPayee.Match(value) {
			return fmt.Errorf("its blocks need %q, which adit cannot build; use a pool", key)
		}
	}
	if t.CoinbaseValue == nil || *t.CoinbaseValue < 0 {
		return errors.New("its template has no coinbasevalue, so adit cannot build the coinbase; use a pool")
	}
	if !t.idsFit(a) {
		return fmt.Errorf("it does not hash transactions as %s does; check -a", a.Name)
	}
	return nil
}

// idsFit tries the algorithm's Merkle rule on the transactions whose data is just what their id covers. One match is
// enough, since some coins have odd kinds.
func (t *template) idsFit(a *algo.Algorithm) bool {
	const witnessMarkerAt = 4
	fit := true
	for _, tx := range t.Transactions {
		if len(tx.Data) > witnessMarkerAt && tx.Data[witnessMarkerAt] != 0 {
			fit = a.Merkle.Root(tx.Data, nil) == tx.id()
			if fit {
				break
			}
		}
	}
	return fit
}

// segwit reports whether the coinbase has a witness. btcd lists no rules, and commits only when that is so.
func (t *template) segwit() bool {
	return len(t.WitnessCommitment) > 0 && (t.Rules == nil || slices.Contains(t.Rules, "segwit") || slices.Contains(t.Rules, "!segwit"))
}
