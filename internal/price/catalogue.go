package price

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

//go:generate python3 refresh.py
//go:embed prices.json
var catalogueJSON []byte

type catalogue struct {
	Models []struct {
		Seller string `json:"seller"`
		Match  rule   `json:"match"`
		Tiers  []tier `json:"tiers"`
	} `json:"models"`
}

// tier holds the rates for every token of a call whose input is above a size.
type tier struct {
	Above int `json:"above"`
	Rates
}

// rule matches a model's name. One of its fields is set.
type rule struct {
	Equals     string `json:"equals"`
	StartsWith string `json:"starts_with"`
	EndsWith   string `json:"ends_with"`
	Contains   string `json:"contains"`
	Regex      string `json:"regex"`
	Or         []rule `json:"or"`
	And        []rule `json:"and"`
	Not        *rule  `json:"not"`
}

var published = sync.OnceValue(func() (c catalogue) {
	if err := record.Unmarshal(catalogueJSON, &c); err != nil {
		panic("prices.json: " + err.Error())
	}
	return c
})

func (r rule) matches(name string) bool {
	switch {
	case r.Or != nil:
		return slices.ContainsFunc(r.Or, func(inner rule) bool { return inner.matches(name) })
	case r.And != nil:
		return !slices.ContainsFunc(r.And, func(inner rule) bool { return !inner.matches(name) })
	case r.Not != nil:
		return !r.Not.matches(name)
	case r.StartsWith != "":
		return strings.HasPrefix(name, r.StartsWith)
	case r.EndsWith != "":
		return strings.HasSuffix(name, r.EndsWith)
	case r.Contains != "":
		return strings.Contains(name, r.Contains)
	case r.Regex != "":
		matched, _ := regexp.MatchString(r.Regex, name) // a test compiles every pattern
		return matched
	}
	return name == r.Equals
}

// publishedTiers finds a model's list price. The OpenAI format is spoken by many sellers, so the name decides which.
func publishedTiers(provider, model string) []tier {
	model = strings.TrimPrefix(strings.ToLower(model), "models/")
	if provider == wire.Ollama {
		return nil
	}
	for _, entry := range published().Models {
		sells := (entry.Seller == "aws") == (provider == wire.Bedrock) && (entry.Seller != "azure" || provider == wire.Azure)
		if sells && entry.Match.matches(model) {
			return entry.Tiers
		}
	}
	return nil
}
