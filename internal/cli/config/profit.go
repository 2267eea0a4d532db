package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"adit/internal/pool"
)

// algorithmMark in a pool's URL stands for the name of the algorithm that pays most, and pool.PortMark for its port.
const algorithmMark = "{algo}"

// Profit says where the prices of algorithms come from, and how they are weighed.
type Profit struct {
	URL        string
	Algorithms string  // a list that narrows the choice
	BTCPrice   float64 // in the money of the PowerPrice
}

// KWhInBTC is 0 unless both prices are given.
func (s *Settings) KWhInBTC() float64 {
	if s.Profit.BTCPrice == 0 {
		return 0
	}
	return s.PowerPrice / s.Profit.BTCPrice
}

// IsTemplate reports whether a pool's URL is to be filled in from the page of prices.
func IsTemplate(url string) bool {
	return strings.Contains(url, algorithmMark) || strings.Contains(url, pool.PortMark)
}

// FillTemplate gives the URL of one of the pool's algorithms.
func FillTemplate(url, algorithm string, port int) string {
	return strings.NewReplacer(algorithmMark, algorithm, pool.PortMark, fmt.Sprint(port)).Replace(url)
}

// ownDomain matches a URL whose host stays in one domain, whatever the algorithm's name.
var ownDomain = regexp.MustCompile(`\.([\w-]+\.[\w-]+|localhost)\.?:[^:]+$`)

// CheckPrices notes a price that is of no use without the other.
func (s *Settings) CheckPrices() {
	if (s.PowerPrice > 0) != (s.Profit.BTCPrice > 0) {
		s.note("The ranking leaves out the cost of power, which takes both --power-price and --btc-price")
	}
}

func (s *Settings) checkTemplates() error {
	templates, others := 0, 0
	for _, p := range s.Pools {
		switch {
		case p.Disabled || s.Benchmark:
		case !IsTemplate(p.URL):
			others++
		case s.Profit.URL == "":
			return fmt.Errorf("%s needs --profit-url, the pool's page of prices", redact(p.URL))
		case isNode(p):
			return errors.New("only a Stratum URL can have {algo} or {port}")
		case strings.Contains(p.URL, algorithmMark) && !ownDomain.MatchString(p.URL):
			return fmt.Errorf("%s would let the page choose the host; put {algo} before the pool's domain, as in {algo}.pool.example", redact(p.URL))
		case p.AlgorithmName != "":
			return fmt.Errorf("the page chooses the algorithm of %s; --profit-algos narrows the choice", redact(p.URL))
		default:
			templates++
		}
	}
	switch {
	case templates > 0 && others == 0 && s.Algorithm != "":
		return errors.New("with --profit-url the page chooses the algorithm; leave out -a, or narrow the choice with --profit-algos")
	case templates > 0:
		s.CheckPrices()
	case s.Profit.URL != "" && others > 0 && !slices.ContainsFunc(s.Pools, func(p Pool) bool { return IsTemplate(p.URL) }):
		return errors.New("--profit-url needs a pool whose URL has {algo} or {port}, as in stratum+tcp://{algo}.pool.example:{port}")
	}
	return nil
}
