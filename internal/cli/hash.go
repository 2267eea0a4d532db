package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/compiler/scalar"
	"adit/internal/report"
	"adit/internal/work"
)

func (a *app) hashCommand() *cobra.Command {
	s := config.Default(nameChecks)
	var height heightOption
	cmd := &cobra.Command{
		Use:   "hash -a ALGO [--height N] HEX...",
		Short: "Print the proof-of-work hash of each header, and its mix digest if it has one",
		RunE:  func(cmd *cobra.Command, headers []string) error { return a.hash(cmd.Context(), s, height, headers) },
	}
	addAlgorithm(cmd.Flags(), &s.Algorithm)
	height.addTo(cmd.Flags())
	s.AddFlags(cmd.Flags(), scratchpadFlags...)
	return cmd
}

// hash prints nothing unless every header is good, so that the output's lines always match the arguments.
func (a *app) hash(ctx context.Context, s *config.Settings, height heightOption, headers []string) error {
	algorithm, err := lookUpAlgorithm(s.Algorithm)
	if err != nil {
		return err
	}
	if len(headers) == 0 {
		return errors.New("give at least one header, in hex")
	}
	if err := height.check(algorithm); err != nil {
		return err
	}
	header, err := withScratchpad(ctx, algorithm, height.apply(algorithm, work.Header{}), s, report.LogTo())
	if err != nil {
		return err
	}
	var lines strings.Builder
	for i, text := range headers {
		var line string
		header.Bytes, err = decodeHex(text)
		if err == nil {
			line, err = hashLine(algorithm, header)
		}
		if err != nil {
			return fmt.Errorf("header %d: %w", i+1, err)
		}
		fmt.Fprintln(&lines, line)
	}
	height.explainDefault(algorithm, a.sideLog())
	_, err = fmt.Fprint(a.stdout, lines.String())
	return err
}

// hashLine is the hash, and then the proof unless the header came with it.
func hashLine(a *algo.Algorithm, h work.Header) (string, error) {
	program, err := a.Program(h)
	if err != nil {
		return "", err
	}
	hash, proof, err := program.Verify(scalar.Native, h)
	if len(proof) == 0 || len(h.Bytes) > program.Info().HeaderSize {
		return fmt.Sprintf("%x", hash), err
	}
	return fmt.Sprintf("%x %x", hash, proof), err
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
