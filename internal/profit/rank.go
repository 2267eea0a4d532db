package profit

import (
	"cmp"
	"slices"
)

const (
	// luck is how far a day's estimates may lie above its blocks and still be believed.
	luck = 1.1
	// mostOverPaid bounds a price that has leapt.
	mostOverPaid = 2
)

// Price is the estimate, as far as the pool's blocks bear it out. If the last day's estimates were too high, this one
// is taken to be as much too high. With no block in a day, it is 0.
func (q Quote) Price() float64 {
	price := q.Estimate
	if q.MeanEstimate > luck*q.Paid {
		price *= luck * q.Paid / q.MeanEstimate
	}
	return min(price, mostOverPaid*q.Paid)
}

// A Rate is what one or more devices make of an algorithm.
type Rate struct {
	HashesPerSecond float64
	Watts           float64 // of those that tell it
	LoadSeconds     float64 // until the first hash
}

// Plus is the rate of both side by side.
func (r Rate) Plus(other Rate) Rate {
	return Rate{r.HashesPerSecond + other.HashesPerSecond, r.Watts + other.Watts, max(r.LoadSeconds, other.LoadSeconds)}
}

// A Choice is a quote, with what it comes to on some devices.
type Choice struct {
	Quote
	Rate
	Income, PowerCost float64
}

// Profit is the income less the cost of power.
func (c Choice) Profit() float64 { return c.Income - c.PowerCost }

// Distrusted reports whether the income is under the pool's estimate.
func (c Choice) Distrusted() bool { return c.Price() < c.Estimate }

// Rank puts the most profitable first, among the quotes that have an estimate and a rate. The rates go by the name of
// the algorithm, and a kWh's price is in BTC. A choice with no income comes last, however little power it takes.
func Rank(quotes []Quote, rates map[string]Rate, kWhPrice float64) (ranking []Choice) {
	for _, q := range quotes {
		if r := rates[q.Algorithm.Name]; r.HashesPerSecond > 0 && q.Estimate > 0 {
			ranking = append(ranking, Choice{q, r, r.HashesPerSecond * q.Price(), r.Watts / 1000 * 24 * kWhPrice})
		}
	}
	slices.SortStableFunc(ranking, func(a, b Choice) int {
		if a.Income == 0 || b.Income == 0 {
			return cmp.Or(cmp.Compare(b.Income, a.Income), cmp.Compare(b.HashesPerSecond*b.Estimate, a.HashesPerSecond*a.Estimate))
		}
		return cmp.Compare(b.Profit(), a.Profit())
	})
	return ranking
}
