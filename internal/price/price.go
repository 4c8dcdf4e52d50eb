// Package price turns token counts into US dollars, from a dated table and the suite's own prices.
package price

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

// Rates are a model's prices, in US dollars a million tokens.
type Rates struct {
	Input          *float64 `json:"input" doc:"Dollars a million input tokens."`
	CachedInput    *float64 `json:"cached_input" doc:"Dollars a million tokens read from the cache. Default: the input price."`
	CacheWrite     *float64 `json:"cache_write" doc:"Dollars a million tokens written to the cache. Default: the input price."`
	CacheWriteHour *float64 `json:"cache_write_hour" doc:"Dollars a million tokens cached for an hour. Default: the cache_write price."`
	Output         *float64 `json:"output" doc:"Dollars a million output tokens, reasoning included."`
}

// Overrides is the suite's `prices:` section, by model name.
type Overrides map[string]Rates

// Table prices calls. It is safe for concurrent use.
type Table struct {
	own   map[string][]tier
	found sync.Map // of offer to []tier
}

type offer struct{ provider, model string }

// New returns the built-in table with the suite's own prices laid over it.
func New(overrides spec.Node) (*Table, error) {
	var given Overrides
	if err := overrides.Decode(&given); err != nil {
		return nil, err
	}
	table := &Table{own: map[string][]tier{}}
	for _, member := range overrides.Members() {
		rates, name := given[member.Key], member.Key
		if rates.Input == nil {
			return nil, member.Errorf("the price of %s needs `input` and `output`, in dollars a million tokens", name)
		}
		for _, rate := range []*float64{rates.Input, rates.CachedInput, rates.CacheWrite, rates.CacheWriteHour, rates.Output} {
			if rate != nil && *rate < 0 {
				return nil, member.Errorf("a price of %s is negative", name)
			}
		}
		if model, err := wire.ParseModel(name); err == nil {
			name = model.Name
		}
		table.own[strings.ToLower(name)] = []tier{{Rates: rates}}
	}
	return table, nil
}

// Apply sets the cost of each model call. It is nil for a call with no usage, or a model with no price.
func (t *Table) Apply(calls []record.Call) {
	for i := range calls {
		if calls[i].Kind == record.ModelCall {
			calls[i].Cost = t.Cost(&calls[i])
		}
	}
}

// Cost prices one model call.
func (t *Table) Cost(call *record.Call) *float64 {
	if call.Format == wire.Unbilled {
		return new(float64)
	}
	if call.Usage == nil {
		return nil
	}
	var rates *Rates
	for _, tier := range t.tiers(call) {
		if rates == nil || call.Usage.Input > tier.Above {
			rates = &tier.Rates
		}
	}
	if rates == nil {
		return nil
	}
	return rates.cost(*call.Usage)
}

var dateSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[-@]\d{4}-?\d\d-?\d\d$`) })

// tiers prefers the suite's price: for the version that answered, for that name without its date, or for the name asked for.
func (t *Table) tiers(call *record.Call) []tier {
	if len(t.own) > 0 {
		name := strings.ToLower(call.Model)
		if own, found := t.own[name]; found {
			return own
		}
		if own, found := t.own[dateSuffix().ReplaceAllString(name, "")]; found {
			return own
		}
		if own, found := t.own[strings.ToLower(wire.RequestedModel(call.Path, call.Request))]; found {
			return own
		}
	}
	key := offer{call.Provider, call.Model}
	tiers, known := t.found.Load(key)
	if !known {
		tiers, _ = t.found.LoadOrStore(key, publishedTiers(call.Provider, call.Model))
	}
	return tiers.([]tier)
}

func (r *Rates) cost(usage record.Usage) *float64 {
	if r.Output == nil && usage.Output > 0 {
		return nil
	}
	// Some gateways count the same tokens as both read and written.
	fresh := max(usage.Input-usage.CachedInput-usage.CacheWrite, 0)
	write := cmp.Or(r.CacheWrite, r.Input)
	total := float64(fresh)**r.Input +
		float64(usage.CachedInput)**cmp.Or(r.CachedInput, r.Input) +
		float64(usage.CacheWrite-usage.CacheWriteHour)**write +
		float64(usage.CacheWriteHour)**cmp.Or(r.CacheWriteHour, write) +
		float64(usage.Output)**cmp.Or(r.Output, r.Input)
	return new(total / 1e6)
}
