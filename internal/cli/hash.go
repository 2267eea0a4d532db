package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/cli/config"
	"adit/internal/compiler/scalar"
	"adit/internal/report"
	"adit/internal/work"
)

func (a *app) hashCommand() *cobra.Command {
	s := config.Default(nameChecks)
	cmd := &cobra.Command{
		Use:   "hash -a ALGO HEX...",
		Short: "Print the proof-of-work hash of each header",
		RunE:  func(cmd *cobra.Command, headers []string) error { return a.hash(cmd.Context(), s, headers) },
	}
	addAlgorithm(cmd.Flags(), &s.Algorithm)
	s.AddFlags(cmd.Flags(), scratchpadFlags...)
	return cmd
}

// hash prints nothing unless every header is good, so that the output's lines always match the arguments.
func (a *app) hash(ctx context.Context, s *config.Settings, headers []string) error {
	algorithm, err := lookUpAlgorithm(s.Algorithm)
	if err != nil {
		return err
	}
	if len(headers) == 0 {
		return errors.New("give at least one header, in hex")
	}
	header, err := withScratchpad(ctx, algorithm, work.Header{}, s, report.LogTo())
	if err != nil {
		return err
	}
	var lines strings.Builder
	for i, text := range headers {
		var hash [32]byte
		header.Bytes, err = decodeHex(text)
		if err == nil {
			hash, err = algorithm.Hash(scalar.Native, header)
		}
		if err != nil {
			return fmt.Errorf("header %d: %w", i+1, err)
		}
		fmt.Fprintf(&lines, "%x\n", hash)
	}
	_, err = fmt.Fprint(a.stdout, lines.String())
	return err
}

func decodeHex(text string) ([]byte, error) {
	data, err := hex.DecodeString(text)
	if invalid, ok := errors.AsType[hex.InvalidByteError](err); ok {
		return nil, fmt.Errorf("bad hex: %q is not a hex digit", []byte{byte(invalid)})
	} else if err != nil {
		return nil, fmt.Errorf("bad hex: an odd number of digits, %d", len(text))
	}
	return data, nil
}
