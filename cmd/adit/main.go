// Adit is a proof-of-work miner for NVIDIA GPUs and CPUs.
package main

import (
	"os"

	"adit/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
